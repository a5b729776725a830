"""What both kinds of download return and raise."""

from typing import Any

from copylab.errors import LabError

Files = dict[str, Any]  # options for `corpus import`


def offline(name: str, cause: object) -> LabError:
    return LabError(
        f"Cannot download {name}: there is no connection to its server ({cause}). Check the "
        "network and https_proxy, or fetch the files elsewhere and use `copylab corpus import`."
    )
