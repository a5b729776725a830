"""Steps that measure copying, in a corpus or in a translation."""

from copylab.reports import audits, corpora
from copylab.steps.registration import Commands, step
from copylab_schemas.params import copies as params


class CopiesCommands(Commands):
    label = step(params.LabelCopies, "label:LabelStep", report=corpora.labels)
    tags = step(params.CountTags, "tags:CountTagsStep", report=corpora.tags)
    contexts = step(params.FindContexts, "contexts:ContextsStep", report=corpora.contexts)
    categories = step(
        params.CategorizeWords, "categories:CategoriesStep", report=corpora.categories
    )
    audit = step(params.Audit, "audit:AuditStep", report=audits.audit, comparison=audits.comparison)
