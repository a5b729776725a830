"""A small lab with findings that are known by construction."""

from support import import_pairs, write_lines

FILLER = "Nothing else was said about it at the time. " * 40
FÜLLER = "Sonst wurde damals nichts darüber gesagt. " * 40
# The source, the reference, and the outputs `old` and `new`.
LINES = [
    ("We sold 12 boats.", "Wir verkauften 12 Boote.", "Wir verkauften 13 Boote.", None),
    ("It has 40 rooms.", "Es hat 40 Zimmer.", "Es hat 41 Zimmer.", "Es hat 41 Zimmer."),
    ("Ask @harbour for 25 maps.", "Bitte @harbour um 25 Karten.", None, "Bitte um 52 Karten."),
    ("Thank you.", "Danke.", None, None),
    (
        f"{FILLER}It cost 77 coins. {FILLER}The end.",
        f"{FÜLLER}Es kostete 77 Münzen. {FÜLLER}Ende.",
        None,
        f"{FÜLLER}Es kostete 78 Münzen. {FÜLLER}Ende.",
    ),
]
KINDS = ["number", "literal"]


def check_two(lab):
    """None stands for the reference. `old` has 2 findings, and `new` has 4 in 3 lines."""
    import_pairs(lab, "test", [line[:2] for line in LINES])
    for at, name in enumerate(("old", "new"), 2):
        outputs = write_lines(lab.path / name, [line[at] or line[1] for line in LINES])
        lab.translation.import_("test", outputs, name=name)
    return lab.check(["new"], baseline="old", kinds=KINDS)
