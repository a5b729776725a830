"""A system with a planted effect, to be run by `--command`: python scripted.py RULE [LOG [LIMIT]].

It translates a word by writing it backwards after a `z`, unless its rule says to copy it. It notes
each line that it reads in LOG. Once LOG holds LIMIT lines, it hangs until LOG.go exists.
"""

import hashlib
import re
import sys
import time
from pathlib import Path

TITLES = {"Mr", "Mrs"}


def chance(text):
    return hashlib.sha256(text.encode()).digest()[0] / 256


RULES = {
    "titles": lambda word, before, line: before in TITLES,
    "capitals": lambda word, before, line: word.isupper(),
    # Each word has its own likelihood, whatever its casing and its context.
    "chance": lambda word, before, line: chance(line) < chance(word.lower()),
    "all": lambda word, before, line: True,
}


def translate(line, copies):
    words = re.findall(r"\w+", line)
    pairs = zip(words, ["", *words], strict=False)
    return " ".join(w if copies(w, before, line) else f"z{w[::-1].lower()}" for w, before in pairs)


def main(rule, log=None, limit=None):
    lines = sys.stdin.readlines()
    if log:
        Path(log).touch()
        while (
            limit
            and Path(log).read_text().count("\n") >= int(limit)
            and not Path(f"{log}.go").exists()
        ):
            Path(f"{log}.waiting").touch()
            time.sleep(0.05)
        with Path(log).open("a") as file:
            file.writelines(lines)
    for line in lines:
        print(translate(line, RULES[rule]))


if __name__ == "__main__":
    main(*sys.argv[1:])
