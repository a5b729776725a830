"""Every command, in the order of the help. The manual and `index.json` are made from this tree."""

from copylab_cli.commands import (
    check,
    copies,
    corpus,
    demo,
    diagnose,
    experiments,
    probe,
    prove,
    runs,
    scoring,
    selection,
    sql,
    system,
    translation,
    upkeep,
    viewers,
)
from copylab_cli.groups import root
from copylab_cli.steps import add_other_steps

app = root()
_GROUPS = {
    "corpus": corpus.app,
    "copies": copies.app,
    "probe": probe.app,
    "system": system.app,
    "translation": translation.app,
    "metric": scoring.metric,
    "suite": scoring.suite,
    "runs": runs.app,
}
for _module in (demo, experiments, selection, sql, viewers, upkeep, check, diagnose, prove):
    app.add_typer(_module.app)
app.add_typer(translation.top_level)
app.add_typer(scoring.top_level)
for _name, _group in _GROUPS.items():
    app.add_typer(_group, name=_name)
add_other_steps({"": app, **_GROUPS})
