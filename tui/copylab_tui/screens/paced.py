"""Drawing a screen once for each key.

Textual draws after every step of a layout, which is six times while a screen opens. It has no
setting for that, so this overrides two of its private methods.
"""

import asyncio
from time import monotonic, thread_time
from typing import TypeVar

from textual import events, on
from textual.geometry import Size
from textual.screen import Screen

_Answer = TypeVar("_Answer")

WIDE_COLUMNS = 130
_REST_SECONDS = 0.002
_LONGEST_DELAY_SECONDS = 0.05  # so that a key that is held down still moves the screen


class PacedScreen(Screen[_Answer]):
    _next_frame: asyncio.Task[None] | None = None

    def __init__(self) -> None:
        super().__init__()
        # Textual would add it after the first layout, and then style every widget again.
        self.add_class("-wide" if self.app.size.width >= WIDE_COLUMNS else "-narrow", update=False)

    @on(events.ScreenResume)
    def _keep_styles(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # the theme never changes

    def _screen_resized(self, size: Size) -> None:
        """Textual calls this for a new screen and for those behind it, whatever their size."""
        if size != self.outer_size:
            super()._screen_resized(size)

    def _compositor_refresh(self) -> None:
        """Textual's method for drawing. The compositor keeps the regions that have changed."""
        self._dirty_widgets.clear()
        self._next_frame = self._next_frame or asyncio.create_task(self._show_at_rest())

    async def _show_at_rest(self) -> None:
        """Wait until the event loop has nothing else to do."""
        deadline = monotonic() + _LONGEST_DELAY_SECONDS
        while monotonic() < deadline:
            used = thread_time()
            await asyncio.sleep(_REST_SECONDS)
            is_changing = self._layout_required or self._dirty_widgets or self._callbacks
            if thread_time() - used < _REST_SECONDS / 3 and not is_changing:
                break
        self._next_frame = None
        self.call_next(self._show_frame)

    def _show_frame(self) -> None:
        if not (self.app.is_running and self.is_current):
            return
        if self.app._batch_count:  # Textual would drop the frame
            self._compositor_refresh()
        else:
            self._compositor.update_widgets(self._dirty_widgets)
            super()._compositor_refresh()
