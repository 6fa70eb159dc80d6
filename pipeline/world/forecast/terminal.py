"""The forecast of uploads, in the terminal."""

from rich import box
from rich.table import Column, Table

from pipeline.cli.terminal import output
from pipeline.report.blocks import Row
from pipeline.world.forecast.words import FORECASTERS, by_cutoff, outlook, record


def print_supply(totals: list[Row], scores: list[Row]) -> None:
    if scores:
        headings = ("Creators", "Did upload", *FORECASTERS.values())
        columns = (Column(heading, justify="right") for heading in headings)
        table = Table("Cut-off", *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for cutoff, own in by_cutoff(scores, "forecaster").items():
            table.add_row(
                str(cutoff),
                f"{own['fitted']['creators']:,}",
                f"{own['fitted']['real_share']:.0%}",
                *(f"{own[name]['log_loss']:.3f}" for name in FORECASTERS),
            )
        output().print("\nWho uploads again: log-loss from past dates, lower is better", table)
    if totals:
        output().print(f"\n{outlook(totals)} {record(scores, totals)}")
