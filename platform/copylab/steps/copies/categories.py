import hashlib
import json
from itertools import product
from typing import Any

from copylab.copying.categories import CATEGORIES, Categorizer, usual_tags
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import bulk
from copylab.store.annotated import Annotated
from copylab.store.journal import Draft
from copylab.text.stems import is_word
from copylab.text.tagging import tagset
from copylab_schemas.params.copies import CategorizeWords
from copylab_schemas.summaries.copies import CategoriesSummary, CategoryCount, ComputedCategories
from copylab_schemas.summaries.corpus import TagsSummary


class CategoriesStep(Step[CategorizeWords, CategoriesSummary, ComputedCategories]):
    asks_for_tags = True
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
        self._tagger = tags.summary_as(TagsSummary)["tagger"]
        self._studied = tagset.studied(params.pos, self._tagger == "shapes")
        self._categorize = Categorizer.of(params, train.lines)
        return Draft("categories", None, *languages, test.id)

    def settings(self) -> Settings:
        return super().settings() | {**self._categorize.thresholds, "pos": self._studied}

    def compute(self, job: Job) -> Computed[ComputedCategories]:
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
        rows: list[dict[str, Any]] = [
            {"word": word, "pos": pos, "category": category}
            | (in_training if in_training[word].seen else in_test)[word]._asdict()
            for word, pos in tagged.items()
            if (category := self._categorize(in_training[word], in_test[word]))
        ]
        with bulk.RowAppender(self.db, "category", job.run) as stored:
            for line, row in enumerate(rows, 1):
                stored.append({"line": line} | row)
        digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
        rows.sort(key=lambda row: -row["seen"])
        groups: list[CategoryCount] = []
        for pos, category in product(self._studied, CATEGORIES):
            words = [r["word"] for r in rows if (r["pos"], r["category"]) == (pos, category)]
            groups.append(
                {"pos": pos, "category": category, "words": len(words), "examples": words[:3]}
            )
        summary = ComputedCategories(
            tagger=self._tagger, thresholds=self._categorize.thresholds, categories=groups
        )
        return Computed(digest, len(rows), summary)

    def describe(self, summary: ComputedCategories) -> CategoriesSummary:
        return {**summary, "train": self.inputs["train"].name, "test": self.inputs["test"].name}

    def metrics(self, summary: CategoriesSummary) -> dict[str, float]:
        return {f"words_{g['pos']}_{g['category']}": g["words"] for g in summary["categories"]}
