"""The commands that concern individual people. Like the rest, each imports its body when called."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import DEFAULT_DATA, Config, Data

commands = typer.Typer()


@commands.command()
def interview(
    respondent_id: Annotated[
        str, typer.Argument(metavar="ID", help="The person's respondent_id, as in your panel.")
    ],
    script: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own questions. Default: ours, on viewing habits."),
    ] = None,
    data: Data = DEFAULT_DATA,
    config: Config = None,
) -> None:
    """Interview a person at this terminal, or go on with one who stopped. Consent comes first."""
    from pipeline.cli.interview import hold_interview
    from pipeline.stages.project import Project

    hold_interview(Project.open(data, config), respondent_id, script)
