"""What a view is, and the column comments that views share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    name: str
    comment: str
    columns: dict[str, str]
    query: str


CORPUS = "Name of the corpus or selection"
LINE = "Line in the corpus, from 1; in a selection, the rank"
SIDE = "'source' or 'target'"
TRANSLATION = "Name of the translation"
TOKEN = "The token, in its natural case"
POS = "Universal POS tag, or word shape; NULL where the text has no tags"
RUN = "Number of the run"
MADE_BY = "Number of the run that made it"
LANGUAGES = {
    "source_language": "Language code of the source side",
    "target_language": "Language code of the target side",
}

OUTCOME = "'copied', else by its links 'drop', 'change' or 'other'"
DETAIL = (
    "Of a change, 'embedded' or 'reformatted'; of other, by a heuristic, 'translation' or "
    "'substitution'; else NULL"
)
ALIGNED_TO = "The output words linked to it; NULL if there are none"
CONTEXT = "The two tokens left of the word, with a space between"
CATEGORY = (
    "'observed-copy', 'observed-non-copy', 'novel-copy' or 'novel-non-copy', where novel means "
    "absent from the corpus given as training data"
)
