"""The `copylab` command: parse, call the library, print."""

__all__: list[str] = []
