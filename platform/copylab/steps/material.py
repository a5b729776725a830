"""What a probe is made of: contexts with their templates, and words by tag and category."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from copylab.copying.categories import CATEGORIES, UNSEEN, Categorizer
from copylab.copying.grid import casings
from copylab.copying.lists import Listed
from copylab.copying.templates import Context, Template
from copylab.records import Result
from copylab.steps.annotated import Annotated
from copylab.store import bulk, corpora
from copylab.store.database import Database
from copylab.text.tagging import tagset

LISTED = "listed"

Word = tuple[str, str, str]  # with its tag and its category


def write_contexts(db: Database, data_id: int, contexts: Iterable[Context]) -> str:
    """Returns their digest."""
    digest = hashlib.sha256()
    with bulk.RowAppender(db, "context", data_id) as rows:
        for line, context in enumerate(contexts, 1):
            row = vars(context) | {
                "line": line,
                "neighbours": list(context.neighbours),
                "neighbour_shares": list(context.neighbours.values()),
                "templates": [template.text for template in context.templates],
                "befores": [template.before for template in context.templates],
                "afters": [template.after for template in context.templates],
            }
            rows.append(row)
            digest.update(json.dumps(row).encode())
    return digest.hexdigest()


def read_contexts(db: Database, stored: Result) -> list[Context]:
    table = bulk.read_lines(db, "context", stored, "*", 1, stored.lines)
    return [
        Context(
            row["context"],
            row["pos"],
            row["seen"],
            row["types"],
            row["copied"],
            list(map(Template, row["templates"], row["befores"], row["afters"])),
            row["near_duplicates"],
            dict(zip(row["neighbours"], row["neighbour_shares"], strict=True)),
        )
        for row in corpora.whole(table, stored, stored.lines).to_pylist()
    ]


def own_contexts(
    templates: Iterable[tuple[str | None, Template]], train: Annotated, shapes: bool
) -> list[Context]:
    """A user's templates by context, with that context's counts in training."""
    grouped: dict[tuple[str, str], dict[Template, None]] = defaultdict(dict)
    for pos, template in templates:
        context = " ".join(template.before.split()[-2:])
        grouped[context, tagset.fitted(pos or "PROPN", shapes)][template] = None
    known = train.rates((context.partition(" ")[::2] for context, _ in grouped), min_seen=1)
    return [
        replace(known.get(key) or Context(*key, 0, 0, 0), templates=list(own))
        for key, own in grouped.items()
    ]


def read_words(db: Database, stored: Result) -> list[Word]:
    table = bulk.read_lines(db, "category", stored, "word, pos, category", 1, stored.lines)
    return list(zip(*corpora.whole(table, stored, stored.lines).to_pydict().values(), strict=True))


def own_words(
    listed: Sequence[Listed],
    train: Annotated,
    test: Annotated | None,
    categorize: Categorizer,
    *,
    shapes: bool,
    usual_pos: str,
) -> list[Word]:
    """A word without a category gets the paper's if it has one."""
    words = [entry.word for entry in listed]
    in_training = train.counts(words)
    in_test = test.counts(words) if test else dict.fromkeys(words, UNSEEN)
    categories = {
        (word, tagset.fitted(pos, shapes) if pos else usual_pos): category
        or categorize(in_training[word], in_test[word])
        or LISTED
        for word, pos, category in listed
    }
    return [(*key, category) for key, category in categories.items()]


def unseen_in_any_casing(words: Sequence[Word], train: Annotated) -> list[Word]:
    """Those of the words that have letters to recase."""
    forms = {word: set(casings(word, train.corpus.source_language).values()) for word, *_ in words}
    counts = train.counts(set().union(*forms.values()))
    return [
        word
        for word in words
        if len(forms[word[0]]) > 1 and not any(counts[form].seen for form in forms[word[0]])
    ]


def grouped(words: Iterable[Word], tags: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    by_tag: dict[str, dict[str, list[str]]] = {pos: {c: [] for c in CATEGORIES} for pos in tags}
    for word, pos, category in words:
        if pos in by_tag:
            by_tag[pos].setdefault(category, []).append(word)
    return by_tag
