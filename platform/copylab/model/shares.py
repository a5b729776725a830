"""Shares that rest on too few tokens to be trusted."""

from typing import Self

from copylab_schemas.summaries.copies import AuditCounts, ComputedAudit

# With fewer tokens, a share's 95% confidence interval can be wider than ±10 points.
ENOUGH_TOKENS = 100
FEW_TOKENS_NOTE = f"A share with * rests on fewer than {ENOUGH_TOKENS} tokens, too few to rely on."


class Uncertain(float):
    """A share of few tokens. Tables mark it, and show `tokens` unless another column does."""

    tokens: int | None

    def __new__(cls, share: float, tokens: int | None = None) -> Self:
        made = super().__new__(cls, share)
        made.tokens = tokens
        return made

    @property
    def mark(self) -> str:
        return "*" if self.tokens is None else f" of {self.tokens}*"


def marked(share: float | None, tokens: int | None, *, show_count: bool = True) -> float | None:
    """The share for a table. `tokens` is its denominator, or None if that is large enough."""
    if share is None or tokens is None or tokens >= ENOUGH_TOKENS:
        return share
    return Uncertain(share, tokens if show_count else None)


def shows_name_recall(audit: ComputedAudit) -> bool:
    """With no reference or list to say what should be copied, name recall is the fair measure."""
    return audit["estimate"] and audit.get("name_recall") is not None


def shown_recall(audit: ComputedAudit) -> float | None:
    """The recall for a table that has room for one."""
    if shows_name_recall(audit):
        return marked(audit["name_recall"], audit["source_names"])
    return marked(audit["copy_recall"], audit["expected"])


def few_tokens(audit: AuditCounts) -> dict[str, int]:
    """An audit's measures that rest on too few tokens, each with its number of tokens."""
    measures = {
        "copy_ratio": (audit["copy_ratio"], audit["output_tokens"]),
        "copy_error_rate": (audit["copy_error_rate"], audit["copied"]),
        "copy_recall": (audit["copy_recall"], audit["expected"]),
        "name_recall": (audit.get("name_recall"), audit.get("source_names", 0)),
    }
    return {
        name: tokens
        for name, (share, tokens) in measures.items()
        if share is not None and tokens < ENOUGH_TOKENS
    }
