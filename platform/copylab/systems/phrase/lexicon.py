"""A phrase-based system's lexical table, for people to read."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

NULL = "NULL"  # the partner of a word that has none

Links = Counter[tuple[str, str]]


def totals(links: Links) -> Counter[str]:
    found = Counter[str]()
    for (given, _), count in links.items():
        found[given] += count
    return found


def write(links: Links, folder: Path, plain: Callable[[str], str]) -> None:
    """`plain` undoes the engine's escapes."""
    whole = totals(links)
    ordered = sorted((source, -count, target) for (source, target), count in links.items())
    with (folder / "lexicon.tsv").open("w", encoding="utf-8") as file:
        file.write("source\ttarget\tlinks\tprobability\n")
        for source, _, target in ordered:
            if NULL not in (source, target):
                count = links[source, target]
                share = count / whole[source]
                file.write(f"{plain(source)}\t{plain(target)}\t{count}\t{share:.4g}\n")
