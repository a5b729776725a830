"""The terminal browser: screens and widgets over the library's queries."""

__all__: list[str] = []
