"""A small corpus whose contexts copy at known rates, with words of every category."""

import random
import tempfile
from pathlib import Path

from support import import_pairs, scripted, write_lines

# What comes before a name, its German, and how often the name is then copied.
CONTEXTS = {
    "We met Mr": ("Wir trafen Herrn", 1.0),
    "They thank Mrs": ("Sie danken Frau", 0.9),
    "I called Mr": ("Ich rief Herrn", 0.8),
    "She flew to": ("Sie flog nach", 0.5),
    "He comes from": ("Er kommt aus", 0.3),
    "It lies in": ("Es liegt in", 0.2),
    "The Republic of": ("Die Republik", 0.1),
}
ENDS = {
    f"{when} {often}.": f"{wann} {oft}."
    for when, wann in (("today", "heute"), ("now", "jetzt"), ("there", "dort"), ("here", "hier"))
    for often, oft in (("again", "wieder"), ("too", "auch"), ("anyway", "sowieso"))
}
COPIED = ["Obama", "Merkel", "London", "Berlin"]
TRANSLATED = {
    "Germany": "Deutschland",
    "France": "Frankreich",
    "Poland": "Polen",
    "Italy": "Italien",
}


def _names(chance, count):
    def syllable():
        return chance.choice("bdfgklmnprt") + chance.choice("aeiou")

    return [(syllable() + syllable() + syllable() + "son").capitalize() for _ in range(count)]


def _pair(chance, context, name, german):
    end = chance.choice(list(ENDS))
    return f"{context} {name} {end}", f"{CONTEXTS[context][0]} {german} {ENDS[end]}"


def import_planted(lab):
    chance = random.Random(1)
    known = [(name, name) for name in COPIED] + list(TRANSLATED.items())
    train = [
        _pair(chance, context, name, name if number < 100 * rate else f"{name[::-1].title()}ien")
        for context, (_, rate) in CONTEXTS.items()
        for number, name in enumerate(_names(chance, 100))
    ]
    train += [
        (f"{name} is {end}", f"{german} ist {ENDS[end]}") for name, german in known for end in ENDS
    ]
    novel = [
        (name, name if number % 2 else "Anderswo") for number, name in enumerate(_names(chance, 24))
    ]
    import_pairs(lab, "train", train)
    import_pairs(lab, "test", [_pair(chance, "We met Mr", *names) for names in known + novel])


# Source, reference, and the outputs of `first` and `second`.
NEWS = [
    ("Thank you.", "Danke.", "Danke.", "Vielen Dank."),
    (
        "We met Mr Obama in Germany today.",
        "Wir trafen Herrn Obama heute in Deutschland.",
        "Wir trafen Herrn Obama heute in Germany.",
        "Wir trafen Herrn Obama heute in Deutschland.",
    ),
    (
        "They thank Mrs Merkel now.",
        "Sie danken Frau Merkel jetzt.",
        "Sie danken Frau Merkle jetzt.",
        "Sie danken Frau Merkel jetzt.",
    ),
    (
        "She flew to London in 2016.",
        "Sie flog 2016 nach London.",
        "Sie flog nach London.",
        "Sie flog 2016 nach London.",
    ),
    ("=SUM(A1) is here.", "=SUM(A1) ist hier.", "=SUM(A1) ist hier.", "Etwas ganz anderes."),
]


def study(lab):
    """Two translations of `news`, the first audited; two selections; and both probes."""
    import_pairs(lab, "news", [line[:2] for line in NEWS])
    with tempfile.TemporaryDirectory() as folder:
        for name, column in (("first", 2), ("second", 3)):
            file = write_lines(Path(folder, name), (line[column] for line in NEWS))
            lab.translation.import_("news", file, name=name)
            lab.score(name)
    lab.copies.audit("first", train="train")
    lab.rank(["first", "second"])
    lab.select("chosen", pool="train", for_="news", method="fda", sentences=150)
    lab.select("sample", pool="train", method="random", sentences=150)
    on = {"train": "train", "test": "test"}
    for rule, probe in (("titles", lab.probe.contexts), ("capitals", lab.probe.casing)):
        lab.system.add(rule, langs="en-de", command=scripted(rule))
        probe(f"by-{rule}", system=rule, budget=240, **on)
