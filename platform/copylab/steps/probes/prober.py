"""Putting a probe's sentences through a system, and foreseeing how long that takes."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from copylab.copying import outcomes
from copylab.copying.grid import Grid, Item
from copylab.copying.outcomes import Judge, Outcome
from copylab.model.pairs import Segment
from copylab.runtime.work import batched
from copylab.steps.base import Summary
from copylab.steps.shared.outputs import split
from copylab.store import runs
from copylab.store.database import Database
from copylab.systems import cache
from copylab.systems.interface import Output
from copylab.systems.translator import Translator
from copylab.text import linking
from copylab.text.lexicon import Lexicon
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.probes import Probe

_PROGRESS_SENTENCES = 20
_LOOKED_AT, _TIMED, _EXAMPLES = 5_000, 100, 3  # sentences, in a dry run


class Probed(NamedTuple):
    output: str
    outcome: Outcome
    subwords: int | None


@dataclass
class Prober:
    translate: Translator
    cache: cache.Cache
    run: int
    translated: int = 0
    cropped: int = 0

    def outputs(
        self, segments: dict[bytes, Segment]
    ) -> Generator[tuple[bytes, Output], None, None]:
        """The stored ones first."""
        missing = dict(segments)
        for key, output in self.cache.stored(segments):
            del missing[key]
            yield key, output
        if missing:
            fresh = self.cache.translate(self.translate, [*missing.values()], self.run)
            with closing(fresh):
                for key, output in fresh:
                    self.translated += 1
                    yield key, output

    def probe(
        self, items: Sequence[Item], judge: Judge, lexicon: Lexicon, progress: Callable[[int], None]
    ) -> list[Probed]:
        """Each output is judged as it comes, while the engine works on the next."""
        places: dict[bytes, list[int]] = defaultdict(list)
        for place, item in enumerate(items):
            places[cache.key(item.segment)].append(place)
        results: dict[int, Probed] = {}
        progress(0)
        with closing(
            self.outputs({key: items[at[0]].segment for key, at in places.items()})
        ) as outputs:
            for done, (key, output) in enumerate(outputs, 1):
                self.cropped += output.cropped
                results |= {at: _judged(items[at], output, judge, lexicon) for at in places[key]}
                if done % _PROGRESS_SENTENCES == 0:
                    progress(len(results))
        return [results[place] for place in range(len(items))]


def _holds(word: str, text: str, tokens: list[str], languages: tuple[str, str | None]) -> bool:
    """The target language's tokeniser may split what the source's keeps whole, such as `Mrs.`."""
    return outcomes.held([word], tokens, languages)[0] or (
        word in text and word in Tokenizer(languages[0])(text)
    )


def _judged(item: Item, output: Output, judge: Judge, lexicon: Lexicon) -> Probed:
    assert judge.languages[1] is not None
    tokens = Tokenizer(judge.languages[1])(output.text)
    source = split(item.segment.tokens, output.subwords and output.subwords[0])
    subwords = len(source.subwords_by_token.get(item.slot, ())) or None
    if _holds(item.word, output.text, tokens, judge.languages):
        return Probed(output.text, Outcome("copied"), subwords)
    target = split(tokens, output.subwords and output.subwords[1])
    if output.links is None:
        links = linking.link(source.tokens, tokens, lexicon)
    else:
        links = outcomes.word_links(source, target, output.links)
    outcome = judge(source, item.slot, target, links[item.slot] if links else None, copied=False)
    return Probed(output.text, outcome, subwords)


def trusted_runs(db: Database, params: Probe) -> Iterator[int]:
    """The runs that a probe of a command carries on from.

    They have its name, and were cut short or had a smaller budget. To repeat a finished probe is
    to ask the command again.
    """
    for run in reversed(runs.every(db)):
        if (run.step, run.subject) == (params.step, params.name):
            budget = run.parameters["budget"]
            smaller = budget is not None and (params.budget is None or budget < params.budget)
            if run.status == "finished" and not smaller:
                return
            yield run.run


def estimate(grid: Grid, budget: int | None, prober: Prober) -> Summary:
    """Count up to where the stored outputs end, and scale from there."""
    sentences, new, complete = 0, dict[bytes, Segment](), True
    for items in batched(grid.items(budget), _LOOKED_AT):
        segments = {cache.key(item.segment): item.segment for item in items}
        stored = {key for key, _ in prober.cache.stored(segments)}
        new |= {key: segment for key, segment in segments.items() if key not in stored}
        sentences += len(items)
        if len(new) >= _LOOKED_AT / 2 and len(items) == _LOOKED_AT:
            complete = False
            break
    total = sentences
    if not complete:
        fitting = sentences / (sentences + grid.skipped - grid.hopeless)
        total = min(round((grid.size - grid.hopeless) * fitting), budget or grid.size)
    to_translate = len(new) + max(total - sentences, 0)
    pace = prober.cache.seconds_a_token()
    if pace is None and new and prober.translate.system.repeatable:  # a command may cost money
        pace = _timed(prober, list(new.values()))
    length = sum(len(segment.tokens) for segment in new.values()) / max(len(new), 1)
    seconds = None if pace is None and new else (pace or 0) * length * to_translate
    examples = [item.segment.text for item in islice(grid.items(budget), _EXAMPLES)]
    return {
        "sentences": total,
        "to_translate": to_translate,
        "seconds": seconds,
        "examples": examples,
    }


def _timed(prober: Prober, segments: list[Segment]) -> float:
    """Seconds a token on a sample, less the time that the engine takes to start."""

    def seconds(sample: list[Segment]) -> float:
        started = time.monotonic()
        list(prober.translate(sample))
        return time.monotonic() - started

    sample = sorted(segments[:_TIMED], key=lambda segment: len(segment.text))
    starting, whole = seconds(sample[:1]), seconds(sample)
    return max(whole - starting, whole / 10) / sum(len(segment.tokens) for segment in sample)
