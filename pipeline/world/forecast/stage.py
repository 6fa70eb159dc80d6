"""Who will upload again, from the dates of all clean videos, and how well that was foreseen."""

from pipeline.gates.check import Check
from pipeline.orchestration.declaration import Stage
from pipeline.project_files import read_sql
from pipeline.report.blocks import Section
from pipeline.report.published import Published
from pipeline.storage.database import Connection, records
from pipeline.storage.project import Project


def build(project: Project) -> list[Check]:
    from pipeline.world.forecast.checks import check_supply
    from pipeline.world.forecast.tables import store_supply

    settings = project.settings
    with project.database() as connection:
        seen = store_supply(connection, settings.supply, settings.backtest.cutoff)
        return check_supply(connection, seen, settings.supply)


def _sections(published: Published) -> list[Section]:
    if not (totals := published.rows("supply_totals")):
        return []
    from pipeline.world.forecast.section import supply

    return [supply(published, totals)]


def _print_summary(connection: Connection) -> str | None:
    if not (totals := records(connection, read_sql("report/supply_totals"))):
        return None
    from pipeline.world.forecast.terminal import print_supply

    print_supply(totals, records(connection, read_sql("report/supply_backtest")))
    return "eval.creator_forecast"


STAGE = Stage(
    name="supply",
    build=build,
    gate_on="eval.creator_forecast",
    inputs=("clean",),
    settings=lambda settings: [settings.supply, settings.backtest],
    is_idle=lambda settings, _: not settings.asks_for_supply,
    is_optional=True,
    sections=_sections,
    print_summary=_print_summary,
)
