"""A base for a probe that only needs the share of copies in each category."""

from typing import TypeVar

from copylab.copying.probes import Tally
from copylab.steps.probes.step import ProbeStep
from copylab_schemas.params.probes import Probe
from copylab_schemas.summaries.probes import ProbeSummary, SharesSummary

_Params = TypeVar("_Params", bound=Probe)


class SharesProbe(ProbeStep[_Params, SharesSummary]):
    """Its report is `reports.probes.shares`."""

    @classmethod
    def figures(cls, params: _Params, summary: SharesSummary) -> dict[str, float | None]:
        return {f"share/{row['category']}": row["share"] for row in summary["categories"]}

    def findings(self, tally: Tally, common: ProbeSummary) -> SharesSummary:
        return {
            **common,
            "categories": [
                {
                    "category": name,
                    **tally.share(name, tally.bootstrap(name)),
                    "outcomes": tally.outcomes(name),
                }
                for name in sorted(map(str, tally.tables))
            ],
        }

    def metrics(self, summary: SharesSummary) -> dict[str, float]:
        shares = {f"share_{row['category']}": row["share"] for row in summary["categories"]}
        return super().metrics(summary) | shares
