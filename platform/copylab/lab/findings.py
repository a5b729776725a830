"""`lab.finding`, for reviewing findings outside the browser."""

from collections.abc import Mapping
from typing import Any, get_args, overload

from copylab.errors import LabError, UsageError, did_you_mean
from copylab.lab.namespace import Namespace
from copylab.lab.rows import Rows
from copylab.model.review import Cell, Verdict
from copylab.store import runs, verdicts
from copylab_schemas.summaries.checks import ComputedFindings


class Findings(Namespace):
    def list(
        self,
        translation: str | None = None,
        *,
        corpus: str | None = None,
        kind: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Rows:
        """The findings of a checked translation or corpus, in the order of their lines.

        Each has the fields of a `Finding`, its `id` and `verdict`, and the whole `source`, `output`
        and `reference` of its line. `limit` and `offset` give one page of them.
        """
        from copylab.store import results, review

        if (translation is None) == (corpus is None):
            raise UsageError("Name either a translation or a corpus.")
        if offset < 0 or (limit or 0) < 0:
            raise UsageError("The limit and the offset cannot be negative.")
        db, name = self._core.db, translation or corpus or ""
        subject = results.named(db, "translation" if corpus is None else "corpus", name)
        contents = runs.contents(db)
        checks = [one for one in contents.of_kind("findings") if one.parent_id == subject.id]
        ran = (one.summary_as(ComputedFindings)["checked"] for one in checks)
        kinds = [*dict.fromkeys(kind for of_one in ran for kind in of_one)]
        if not checks:
            raise LabError(f"{name!r} has not been checked. See `copylab check --help`.")
        if kind not in (None, *kinds):
            hint = did_you_mean(kind or "", kinds) or f"Choose from {', '.join(kinds)}."
            raise LabError(f"{name!r} has not been checked for {kind!r}. {hint}")
        cell = Cell(subject, contents.text(subject).corpus, kind=kind)
        return Rows(review.records(db, cell, limit, offset))

    @overload
    def mark(self, id: str, verdict: Verdict | None, /) -> None: ...
    @overload
    def mark(self, verdicts: Mapping[str, Verdict | None], /) -> None: ...
    def mark(self, id: str | Mapping[str, Verdict | None], verdict: Any = ..., /) -> None:
        """Mark a finding as "real" or "false". None takes the verdict back.

        To mark many at once, give a dictionary from ids to verdicts. All are stored, or none.
        """
        given = dict(id) if isinstance(id, Mapping) else {id: verdict}
        for one in given.values():
            if one not in (None, *get_args(Verdict)):
                said = "" if one is ... else f", not {one!r}"
                raise UsageError(f"A verdict is 'real', 'false' or None{said}.")
        if unknown := verdicts.unknown(self._core.db, [*map(str, given)]):
            raise LabError(
                f"No finding has the id {unknown[0]!r}. See the column id of the view findings."
            )
        verdicts.write(self._core.db, given)
