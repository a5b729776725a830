"""Reading `--langs`. A lab stores each tag with `_` inside it, so that `-` only divides a pair."""

import re

# A script, such as Hant, or a region, such as BR or 419.
_QUALIFIER = re.compile(r"[A-Za-z]{4}|[A-Z]{2}|\d{3}")
# Microsoft's tools write these, and translation memories keep them.
_MICROSOFT = {"zh-chs": "zh-Hans", "zh-cht": "zh-Hant"}


def standard_tag(text: str) -> str | None:
    """Return `en` for `eng_Latn` and `zh_Hant` for `zho-hant`, or None if it is not a tag."""
    import langcodes  # which takes a tenth of a second

    text = _MICROSOFT.get(text.lower().replace("_", "-"), text)
    if len(text) > 40 or not langcodes.tag_is_valid(text):
        return None
    tag = langcodes.standardize_tag(text)
    return None if tag.startswith("x-") else tag.replace("-", "_")


def standard_langs(text: str) -> str:
    """Return one language or a pair as a lab stores it: `en-pt_BR` for `EN-pt-BR`."""
    parts = text.split("-")
    if len(parts) == 2 and parts[0].islower() and re.fullmatch("[A-Z]{2,3}", parts[1]):
        raise ValueError(
            f"{text!r} looks like a region; write {'_'.join(parts)} for one language, or a pair "
            "such as en-de"
        )
    written = parts[:1]
    for part in parts[1:]:
        # The second half of EN-DE is a language, although it has the form of a region.
        if _QUALIFIER.fullmatch(part) and (len(parts) > 2 or len(part) == 4 or part.isdigit()):
            written[-1] += f"_{part}"
        else:
            written.append(part)
    tags = [tag for tag in map(standard_tag, written) if tag]
    if len(tags) != len(written) or len(tags) > 2 or (len(parts) > 2 and _is_doubtful(written)):
        raise ValueError(
            f"{text!r} is not a language code such as de, or a pair such as en-de or en-pt_BR"
        )
    return "-".join(tags)


def _is_doubtful(written: list[str]) -> bool:
    """Whether capitals have hidden the second language, as in ZH-HANT-DE."""
    return len(written) == 1 and not written[0].partition("_")[0].islower()
