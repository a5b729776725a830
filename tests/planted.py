"""A small corpus whose contexts copy at known rates, with words of every category."""

import random

from support import import_pairs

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
