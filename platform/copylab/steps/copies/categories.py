"""`copies categories`."""

import hashlib
import json

from copylab.copying.categories import CATEGORIES, Categorizer, usual_tags
from copylab.copying.thresholds import thresholds
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import bulk
from copylab.store.annotated import Annotated
from copylab.store.journal import Draft
from copylab.text.stems import is_word
from copylab.text.tagging import tagset
from copylab_schemas.params.copies import CategorizeWords

_EXAMPLES = 3


class CategoriesStep(Step[CategorizeWords]):
    views_show_latest = True

    def prepare(self) -> Draft:
        params = self.params
        train = self.read("train", "corpus", params.train)
        test = self.read("test", "corpus", params.test)
        require_fit(test, train)
        languages = require_pairs(test, "telling copy words from others")
        tagset.studied(params.pos, None)
        self.inputs["train labels"] = self.supplier.labels(train)
        self.inputs["test labels"] = self.supplier.labels(test)
        tags = self.inputs["tags"] = self.supplier.tags(test, "source", like=train)
        self._studied = tagset.studied(params.pos, tags.summary["tagger"] == "shapes")
        min_observed = params.min_observed or thresholds(params.preset, train.lines).min_observed
        self._categorize = Categorizer(min_observed, params.copy_from, params.non_copy_to)
        return Draft("categories", None, *languages, test.id)

    def settings(self) -> Summary:
        return super().settings() | vars(self._categorize) | {"pos": self._studied}

    def compute(self, job: Job) -> Computed:
        roles = ("train", "test", "train labels", "test labels", "tags")
        train, test, train_labels, test_labels, tags = (self.inputs[role] for role in roles)
        side = Annotated(self.db, job.progress, test, test_labels, tags)
        tagged = {
            word: pos
            for word, pos in sorted(usual_tags(side.tagged_tokens()).items())
            if pos in self._studied and side.eligible[side.ids[word]] and is_word(word)
        }
        in_test = side.counts(tagged)
        in_training = Annotated(self.db, job.progress, train, train_labels).counts(tagged)
        rows: list[Summary] = [
            {"word": word, "pos": pos, "category": category}
            | (in_training if in_training[word].seen else in_test)[word]._asdict()
            for word, pos in tagged.items()
            if (category := self._categorize(in_training[word], in_test[word]))
        ]
        with bulk.RowAppender(self.db, "category", job.run) as stored:
            for line, row in enumerate(rows, 1):
                stored.append({"line": line} | row)
        groups = []
        for pos in self._studied:
            for category in CATEGORIES:
                own = [row for row in rows if (row["pos"], row["category"]) == (pos, category)]
                examples = [
                    row["word"] for row in sorted(own, key=lambda row: -row["seen"])[:_EXAMPLES]
                ]
                groups.append(
                    {"pos": pos, "category": category, "words": len(own), "examples": examples}
                )
        summary = {"tagger": tags.summary["tagger"], "thresholds": vars(self._categorize)}
        digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
        return Computed(digest, len(rows), summary | {"categories": groups})

    def describe(self, summary: Summary) -> Summary:
        return summary | {role: self.inputs[role].name for role in ("train", "test")}

    def metrics(self, summary: Summary) -> dict[str, float]:
        return {f"words_{g['pos']}_{g['category']}": g["words"] for g in summary["categories"]}
