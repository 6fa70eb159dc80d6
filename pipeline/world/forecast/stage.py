"""Who will upload again, from the dates of all clean videos, and how well that was foreseen."""

from pipeline.gates.check import Check
from pipeline.storage.project import Project


def build(project: Project) -> list[Check]:
    from pipeline.world.forecast.checks import check_supply
    from pipeline.world.forecast.tables import store_supply

    settings = project.settings
    with project.database() as connection:
        seen = store_supply(connection, settings.supply, settings.backtest.cutoff)
        return check_supply(connection, seen, settings.supply)
