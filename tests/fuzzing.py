"""Any input to one of copylab's own parsers gives a result, or a LabError that names its place.

COPYLAB_FUZZ_EXAMPLES=5000 tries so many inputs on each, and new ones every time.
"""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from copylab import LabError
from copylab.corpus import files

EXAMPLES = int(os.environ.get("COPYLAB_FUZZ_EXAMPLES", 0))
fuzzing = settings(
    max_examples=EXAMPLES or 40,
    derandomize=not EXAMPLES,
    suppress_health_check=list(HealthCheck),
)

LANGUAGES = ["en", "tr"]
MANY = 99_000
DIGITS = "9" * 5_000  # more than int() takes
ANYWHERE = [*"\n\r\t \0\"'\\-.,:=0²٣İ\u0301\u2028\ufeff😀", "\r\n", "inf", "nan", "1e999", DIGITS]
JSON = """{ } [ ] {} [] null true NaN \\ud800 \\n \\u0000 "en": "tr": "document": "COMET": "a":
    "translation": "other_references":""".split()
# A stored segment has no line feed or byte order mark, and does not end in CR.
SEGMENTS = st.text(st.characters(codec="utf-8", exclude_characters="\n\ufeff\0")).map(
    lambda text: text.rstrip("\r")
)


@contextmanager
def as_file(content, name="input"):
    with tempfile.TemporaryFile() as handle:
        handle.write(content if isinstance(content, bytes) else content.encode())
        handle.flush()
        yield files.InputFile(Path(name), handle, "")


def lines_of(content):
    with as_file(content) as file:
        return list(files.read_lines(file, "utf-8"))


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


@st.composite
def mutations(draw, sample, grammar):
    """The sample, with a few stretches replaced by pieces of grammar, of itself, or any bytes."""
    content, random = encoded(sample), draw(st.randoms(use_true_random=True))
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        start, other = (random.randint(0, len(content)) for _ in range(2))
        piece = random.choice(
            [
                b"",
                random.randbytes(1),
                content[other : other + random.randint(1, 40)],
                random.choice(ANYWHERE).encode(),
                *(random.choice(grammar or ANYWHERE).encode() for _ in range(2)),
            ]
        )
        cut = random.choice([0, 0, 1, 2, len(piece), len(piece), 10, len(content)])
        content = content[:start] + piece + content[start + cut :]
    return content


def names_its_place(error):
    return any(place in str(error) for place in ("input", "--", "Marian", "Moses", "This model"))


def check_damaged_samples(parse, sample, grammar):
    """`parse` reads some bytes, and checks what later code relies on. It must accept `sample`."""
    assert parse(encoded(sample))

    @fuzzing
    @given(mutations(sample, grammar))
    def read_or_refused(content):
        try:
            parse(content)
        except LabError as error:
            assert names_its_place(error)

    read_or_refused()
