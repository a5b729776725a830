"""What a view is, and the column comments that views share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    name: str
    comment: str
    columns: dict[str, str]
    query: str


CORPUS = "Name of the corpus or selection"
LINE = "Line number in the corpus, from 1. In a selection, this is the rank"
SIDE = "'source' or 'target'"
TRANSLATION = "Name of the translation"
TOKEN = "The token, in its original case"
POS = "Universal POS tag, or word shape; NULL where the text has no tags"
RUN = "Number of the run"
MADE_BY = "Number of the run that made it"
LANGUAGES = {
    "source_language": "Language code of the source side",
    "target_language": "Language code of the target side",
}

OUTCOME = "'copied', or what the word links show instead: 'drop', 'change' or 'other'"
DETAIL = (
    "For the outcome 'change': 'embedded', 'reformatted' or NULL. For 'other': a heuristic's "
    "guess, 'translation' or 'substitution'. Otherwise NULL"
)
ALIGNED_TO = "The output words linked to the token; NULL if there are none"
CONTEXT = "The two tokens before the word, separated by a space"
CATEGORY = (
    "'observed-copy', 'observed-non-copy', 'novel-copy' or 'novel-non-copy'. A novel word does "
    "not occur in the corpus given as training data"
)
