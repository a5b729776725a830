"""A grammar of English–German sentence pairs. The text and all its people are made up.

Names and numbers are copied. Words such as June and Church are copied after a title, where they
are surnames, and translated elsewhere.
"""

import random
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

Phrase = tuple[str, str]


def _phrases(text: str) -> list[Phrase]:
    """Parse entries such as `book = Buch`, separated by `;` or line ends."""
    sides = (entry.partition("=") for entry in re.split(r"[;\n]", text) if entry.strip())
    return [(english.strip(), german.strip() or english.strip()) for english, _, german in sides]


TITLES = _phrases("""Mr = Herr; Mrs = Frau; Ms = Frau; Doctor = Doktor; Mayor = Bürgermeister
    Judge = Richter; President = Präsident; Chancellor = Kanzler""")
AMBIGUOUS = ("June", "May", "March", "Friday", "Church", "King", "Bishop", "Pope", "North", "West")

_WORDS = {
    "month": _phrases("""January = Januar; March = März; May = Mai; June = Juni; July = Juli
        October = Oktober; December = Dezember"""),
    "day": _phrases("Monday = Montag; Tuesday = Dienstag; Friday = Freitag; Sunday = Sonntag"),
    "region": _phrases("North = Norden; South = Süden; East = Osten; West = Westen"),
    "city": _phrases("""Munich = München; Vienna = Wien; Cologne = Köln; Geneva = Genf; Rome = Rom
        Prague = Prag; Warsaw = Warschau; Brussels = Brüssel; Berlin; Hamburg; London; Paris"""),
    "body": _phrases("""the Church = die Kirche; the King = der König; the Bishop = der Bischof
        the Pope = der Papst; the government = die Regierung; the court = das Gericht
        the union = die Gewerkschaft; the council = der Rat"""),
    "matter": _phrases("""the plan = den Plan; the report = den Bericht; the law = das Gesetz
        the decision = die Entscheidung; the proposal = den Vorschlag; the treaty = den Vertrag
        the budget = den Haushalt; the reform = die Reform"""),
    "judged": _phrases("""praised = lobte; criticised = kritisierte; defended = verteidigte
        supported = unterstützte; welcomed = begrüßte; examined = prüfte"""),
    "met": _phrases("""met = traf; visited = besuchte; received = empfing; praised = lobte
        questioned = befragte; accompanied = begleitete"""),
    "works": _phrases("""schools = Schulen; bridges = Brücken; flats = Wohnungen; roads = Straßen
        hospitals = Krankenhäuser; jobs = Arbeitsplätze"""),
    "goods": _phrases("""books = Bücher; chairs = Stühle; lamps = Lampen; bicycles = Fahrräder
        tables = Tische; bottles = Flaschen; shirts = Hemden; clocks = Uhren; plates = Teller"""),
    "kind": _phrases("""new = neue; old = alte; small = kleine; large = große; red = rote
        blue = blaue; cheap = billige; heavy = schwere"""),
    "traded": _phrases("""sold = verkaufte; bought = kaufte; ordered = bestellte
        delivered = lieferte; repaired = reparierte"""),
    "firm": _phrases("the shop = der Laden; the company = die Firma; the factory = die Fabrik"),
    "relative": _phrases("""my sister = meine Schwester; my brother = mein Bruder
        our neighbour = unser Nachbar; her father = ihr Vater; his aunt = seine Tante"""),
    "food": _phrases("soup = Suppe; fish = Fisch; rice = Reis; vegetables = Gemüse; eggs = Eier"),
    "weather": _phrases("cold = kalt; hot = heiß; windy = windig; sunny = sonnig; wet = nass"),
    "when": _phrases("""in {month} = im {month}; on {day} = am {day}; yesterday = gestern
        on {date} {month} = am {date}. {month}; in {year} = im Jahr {year}"""),
    "where": _phrases(
        "in {city} = in {city}; in {name} = in {name}; in the {region} = im {region}"
    ),
    "actor": _phrases("{person}; {person}; {body}"),
}

DOMAINS = {
    "news": _phrases("""
        {actor} {judged} {matter} {when}. = {actor} {judged} {when} {matter}.
        {when}, {actor} {judged} {matter}. = {when} {judged} {actor} {matter}.
        {actor} {met} {guest} {where}. = {actor} {met} {guest} {where}.
        {when}, {actor} {met} {guest}. = {when} {met} {actor} {guest}.
        {actor} promised {number} new {works}. = {actor} versprach {number} neue {works}.
        {person} spoke {where} {when}. = {person} sprach {when} {where}.
        {number} people protested {where}. = {number} Menschen protestierten {where}.
        {person} says that {body} is wrong. = {person} sagt, dass {body} sich irrt.
    """),
    "trade": _phrases("""
        {firm} {traded} {number} {goods} {when}. = {firm} {traded} {when} {number} {goods}.
        {person} {traded} {kind} {goods} {where}. = {person} {traded} {kind} {goods} {where}.
        {kind} {goods} cost {number} euros. = {kind} {goods} kosten {number} Euro.
        {firm} needs {number} {goods}. = {firm} braucht {number} {goods}.
    """),
    "everyday": _phrases("""
        {relative} cooked {food} {when}. = {relative} kochte {when} {food}.
        It was very {weather} {where}. = Es war sehr {weather} {where}.
        {relative} lives {where}. = {relative} wohnt {where}.
        Does {relative} like {food}? = Mag {relative} {food}?
        {relative} {traded} {kind} {goods}. = {relative} {traded} {kind} {goods}.
    """),
}

_PARTS = {0: "dev", 1: "test"}
_SLOT = re.compile(r"{(\w+)}")
_ONSETS = "b d f g h k l m n p r s t v w z br kr st tr".split()
_ENDINGS = ["", "n", "r", "s", "l", "ck", "nd", "rt", "ler", "ner"]


class Grammar:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._made: dict[str, Callable[[], Phrase]] = {
            "person": self._person,
            "guest": lambda: self._person(accusative=True),
            "name": lambda: _same(self._name()),
            "number": lambda: _same(self._random.randint(2, 10 ** self._random.randint(2, 4) - 1)),
            "date": lambda: _same(self._random.randint(1, 28)),
            "year": lambda: _same(self._random.randint(1950, 2025)),
        }

    def pairs(self, domain: str, count: int) -> Iterator[Phrase]:
        for _ in range(count):
            english, german = self._fill(self._random.choice(DOMAINS[domain]))
            yield english[0].upper() + english[1:], german[0].upper() + german[1:]

    def part(self, part: str, domains: Sequence[str]) -> Iterator[Phrase]:
        """Give pairs endlessly. A sentence's checksum decides its part, so parts never overlap."""
        for domain in cycle(domains):
            drawn = self.pairs(domain, sys.maxsize)
            yield next(
                p for p in drawn if _PARTS.get(zlib.crc32(p[0].encode()) % 16, "train") == part
            )

    def _fill(self, template: Phrase) -> Phrase:
        slots = {slot: self._phrase(slot) for slot in _SLOT.findall(template[0])}
        return (
            template[0].format_map({slot: phrase[0] for slot, phrase in slots.items()}),
            template[1].format_map({slot: phrase[1] for slot, phrase in slots.items()}),
        )

    def _phrase(self, slot: str) -> Phrase:
        if slot in self._made:
            return self._made[slot]()
        return self._fill(self._random.choice(_WORDS[slot]))

    def _name(self) -> str:
        choose = self._random.choice
        syllables = (choose(_ONSETS) + choose("aeiou") for _ in range(choose((2, 2, 3))))
        return ("".join(syllables) + choose(_ENDINGS)).capitalize()

    def _person(self, accusative: bool = False) -> Phrase:
        english, german = self._random.choice(TITLES)
        if accusative and german == "Herr":
            german = "Herrn"
        surname = self._random.choice(AMBIGUOUS) if self._random.random() < 0.1 else self._name()
        return f"{english} {surname}", f"{german} {surname}"


def _same(value: object) -> Phrase:
    return str(value), str(value)
