"""The terminal browser: screens and widgets over the library's queries."""

import os

__all__: list[str] = []

# Textual reads these when it is imported. It would wait 100 ms to tell Esc from the start of an
# arrow key, and 17 ms between two steps of a layout. `screens/paced.py` limits the frames.
os.environ.setdefault("ESCDELAY", "10")
os.environ.setdefault("TEXTUAL_FPS", "1000")
