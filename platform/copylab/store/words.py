"""Looking up words in the stored counts and the lexicon of a training corpus."""

from collections import defaultdict
from collections.abc import Collection

from copylab.model.sentences import Rate, TrainingData, Word
from copylab.store.database import Database

TRANSLATIONS, NOTABLE_SHARE = 3, 0.01


def look_up(
    db: Database, training: TrainingData, side: str, words: Collection[str]
) -> dict[str, Word]:
    query = """SELECT token, seen, copied, eligible FROM store.word_count
               WHERE data_id = ? AND side = ? AND token IN (SELECT unnest(?::VARCHAR[]))"""
    counted = db.rows(query, training.labels.data_id, side, list(words))
    usual: dict[str, list[tuple[str, float]]] = defaultdict(list)
    if training.lexicon:
        other, links = ("target", "forward") if side == "source" else ("source", "backward")
        query = f"""
            SELECT {side}, {other}, {links} / sum({links}) OVER (PARTITION BY {side}) AS share
            FROM store.lexicon WHERE data_id = ? AND {links} > 0 AND {other} != ''
              AND {side} IN (SELECT unnest(?::VARCHAR[]))
            QUALIFY share >= {NOTABLE_SHARE} ORDER BY share DESC, {other}"""
        lowered = [word.lower() for word in words]
        for word, translation, share in db.rows(query, training.lexicon.data_id, lowered):
            usual[word].append((translation, share))
    known = {word: (Rate(seen, copied), eligible) for word, seen, copied, eligible in counted}
    return {
        word: Word(*known.get(word, (Rate(0, 0), True)), usual[word.lower()][:TRANSLATIONS])
        for word in words
    }
