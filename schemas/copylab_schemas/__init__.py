"""What a lab holds (tables, views, migrations) and what each step accepts (params).

This module stays light: importing the tables loads SQLModel, which readers must not pay for.
"""

FORMAT_VERSION = 3

__all__ = ["FORMAT_VERSION"]
