"""`copylab doctor`, `copylab rename` and `copylab compact`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from copylab.errors import counted
from copylab.reports.terminal import size
from copylab_cli import output
from copylab_cli.common import JsonOption, Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab import Lab

app = group("")


def _describe_lab(found: dict[str, Any] | None) -> None:
    if found is None:
        output.say("\nThere is no lab here to check.")
        return
    verdict = (
        f"has {counted(len(found['problems']), 'problem')}" if found["problems"] else "is sound"
    )
    output.say()
    output.heading(f"The lab in {found['path']} {verdict}")
    for text in found["problems"]:
        output.say(f"  {text}")
    for text in found["notes"]:
        output.note(f"  {text}")


@command(app, json=False)
def doctor(lab: "Lab", as_json: JsonOption = False) -> Output:
    """Show which engines and extras are installed, and check the lab for damage.

    It reads the whole lab. The exit status is 1 if the lab has a problem.
    """
    found = lab.doctor()
    yield None
    if as_json:
        output.json(found)
    else:
        tools = [*found["engines"], *found["extras"]]
        rows = ([one["command"], "yes" if one["ready"] else "no", one["detail"]] for one in tools)
        output.table(["command", "ready", "details"], rows)
        _describe_lab(found["lab"])
    raise typer.Exit(1 if found["lab"] and found["lab"]["problems"] else 0)


@command(app)
def rename(
    lab: "Lab",
    old: Annotated[str, named(None, "OLD", "The present name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new name.")],
    kind: Annotated[
        Literal["corpus", "system", "translation", "probe"] | None,
        typer.Option("--kind", help="Which one, if results of several kinds have the name."),
    ] = None,
) -> Output:
    """Rename a corpus, selection, system, translation or probe.

    Nothing is computed again. Tables, views, reports and the browser then show the new name.
    """
    renamed = lab.rename(old, new, kind=kind)
    yield output.document(renamed)
    output.say(f"The {renamed.kind} {old} is now named {new}.")


@command(app)
def compact(
    lab: "Lab",
    superseded: Annotated[
        bool,
        typer.Option("--superseded", help="Also remove unused superseded results (NAME~RUN)."),
    ] = False,
    unfinished: Annotated[
        bool,
        typer.Option(
            "--unfinished", help="Also delete what stopped trainings, translations and probes kept."
        ),
    ] = False,
) -> Output:
    """Free the disk space of removed results.

    It needs room for a copy of the database. Other commands wait until it is done.
    """
    done = lab.compact(superseded=superseded, unfinished=unfinished)
    yield done
    if done["removed"]:
        output.say(f"Removed {', '.join(done['removed'])}.")
    output.say(f"The lab took {size(done['before'])}, and now takes {size(done['after'])}.")
