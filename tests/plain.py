"""Slow, obvious twins of the fast paths, written from the definitions in docs/methods.md."""

import math
from collections import Counter, defaultdict
from decimal import Decimal, localcontext
from functools import cache
from itertools import product


def ngrams(tokens, order):
    return [
        tuple(tokens[start : start + n])
        for n in range(1, order + 1)
        for start in range(len(tokens) - n + 1)
    ]


def lines(text):
    *ended, rest = text.replace("\ufeff", "").split("\n")
    return [line.rstrip("\r") for line in ended + [rest] * bool(rest)]


def copy_labels(source, target):
    in_source, in_target = Counter(source), Counter(target)
    return [
        [len(token) >= 3 and in_source[token] == in_target[token] for token in side]
        for side in (source, target)
    ]


def coverage(train, test, n):
    wanted, held = (
        {gram for line in text for gram in ngrams(line, n) if len(gram) == n}
        for text in (test, train)
    )
    return len(wanted & held) / len(wanted) if wanted else None


def fda(pool, test, order, i, l, d, c, s, beta=0, targets=None, shard=None):  # noqa: E741
    """Every sentence is scored afresh at every step, in decimals that cannot underflow."""
    with localcontext(prec=40):
        i, l, d, c, s = map(Decimal, (i, l, d, c, s))  # noqa: E741
        wanted = {gram for line in test for gram in ngrams(line, order)}
        features = [[gram for gram in ngrams(line, order) if gram in wanted] for line in pool]
        words, counts = sum(map(len, pool)), Counter(f for line in features for f in line)
        initial = {
            f: ((Decimal(words) / count).ln() ** i if i else 1) * len(f) ** l
            for f, count in counts.items()
        }
        taken, ranking = Counter(), []
        left = [line for line in (range(len(pool)) if shard is None else shard) if features[line]]
        grams, grams_taken = (
            [list(ngrams(line, 2)) for line in targets or [[]] * len(pool)],
            Counter(),
        )

        def novelty(line):
            terms = [d ** grams_taken[gram] for gram in grams[line]] or [Decimal(1)]
            return (sum(terms) / len(terms)) ** Decimal(beta)

        while left:
            value = {f: initial[f] * d ** taken[f] * (1 + taken[f]) ** -c for f in counts}
            scores = [sum(value[f] for f in features[n]) * len(pool[n]) ** -s for n in left]
            scores = [score * novelty(n) for n, score in zip(left, scores, strict=True)]
            tied = max(scores) * (1 - Decimal("1e-13"))
            best, score = next(pair for pair in zip(left, scores, strict=True) if pair[1] >= tied)
            ranking.append((best, float(score.ln())))
            left.remove(best)
            taken.update(features[best])
            grams_taken.update(grams[best])
        return ranking


def cross_entropy(sentence, text, known, order, discount=0.7):
    """In nats a token, by a model of `text` that is interpolated with absolute discounting."""

    def framed(line):
        return ("<s>", *(word if word in known else "<unk>" for word in line), "</s>")

    counts = Counter(g for line in text for g in ngrams(framed(line), order) if g != ("<s>",))

    def chance(history, word):
        lower = chance(history[1:], word) if history else 1 / (len(known) + 2)
        seen = [count for gram, count in counts.items() if gram[:-1] == history]
        kept = max(counts[*history, word] - discount, 0)
        return (kept + discount * len(seen) * lower) / sum(seen) if seen else lower

    words = framed(sentence)
    logs = [
        math.log(chance(words[max(n - order + 1, 0) : n], words[n])) for n in range(1, len(words))
    ]
    return -sum(logs) / len(logs)


def contexts(sentences):
    """Seen, distinct and copied, by context and tag. A sentence is (token, tag, copied) triples."""
    words, copies = defaultdict(list), Counter()
    for sentence in sentences:
        for (a, *_), (b, *_), (word, tag, copied) in zip(
            sentence, sentence[1:], sentence[2:], strict=False
        ):
            if len(word) >= 3:
                words[f"{a} {b}", tag].append(word)
                copies[f"{a} {b}", tag] += copied
    return {key: (len(seen), len(set(seen)), copies[key]) for key, seen in words.items()}


def audit(source, reference, output):
    """Output tokens, copies, wrong copies, expected copies and those that are kept."""
    labelled = zip(source, copy_labels(source, reference)[0], strict=True)
    source, reference, output, expected = (
        Counter(token for token in tokens if any(map(str.isalnum, token)))
        for tokens in (source, reference, output, [token for token, label in labelled if label])
    )
    copies = source & output
    return [c.total() for c in (output, copies, copies - reference, expected, expected & output)]


def alignment_posteriors(emissions, unlinked):
    """By summing over every alignment. The last row of `emissions` is for no word."""
    places, words = len(emissions) - 1, len(emissions[0])
    posteriors, total = [[0.0] * words for _ in range(places)], 0.0
    for alignment in product([*range(places), None], repeat=words):
        chance, before = 1.0, -1
        for j, place in enumerate(alignment):
            if place is None:
                chance *= unlinked * emissions[places][j]
            else:
                jumps = [(1 + abs(to - before - 1)) ** -2 for to in range(places)]
                chance *= (1 - unlinked) * jumps[place] / sum(jumps) * emissions[place][j]
                before = place
        total += chance
        for j, place in enumerate(alignment):
            if place is not None:
                posteriors[place][j] += chance
    return [[chance / total for chance in row] for row in posteriors]


def kneser_ney(sentences, order, pruned_from, words):
    """p(word, history), among so many words. Discounts are those of Chen and Goodman."""
    counts = Counter(
        tuple(framed[at : at + n])
        for framed in (["<s>", *sentence, "</s>"] for sentence in sentences)
        for n in range(1, order + 1)
        for at in range(len(framed) - n + 1)
    )
    before = Counter(gram[1:] for gram in counts)
    adjusted = {
        gram: count if len(gram) == order or gram[0] == "<s>" else before[gram]
        for gram, count in counts.items()
        if gram != ("<s>",)
    }

    @cache
    def discount(n, k):
        t = Counter(count for gram, count in adjusted.items() if len(gram) == n)
        if all(t[c] for c in (1, 2, 3, 4)):
            found = [c - (c + 1) * t[1] / (t[1] + 2 * t[2]) * t[c + 1] / t[c] for c in (1, 2, 3)]
            if min(found) > 0:
                return found[k - 1]
        return k / 2

    def p(word, history):
        seen = {gram: count for gram, count in adjusted.items() if gram[:-1] == history}
        kept = {
            gram[-1]: (count - discount(len(gram), min(count, 3))) / sum(seen.values())
            for gram, count in seen.items()
            if counts[gram] > 1 or len(gram) < pruned_from
        }
        lower = p(word, history[1:]) if history else 1 / words
        return kept.get(word, 0) + (1 - sum(kept.values())) * lower

    return p
