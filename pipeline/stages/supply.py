"""Who will upload again, from the dates of all clean videos, and how well that was foreseen."""

from pipeline.project.project import Project
from pipeline.quality.checks import Check


def build(project: Project) -> list[Check]:
    from pipeline.quality.supply import check_supply
    from pipeline.supply.tables import store_supply

    settings = project.settings
    with project.database() as connection:
        seen = store_supply(connection, settings.supply, settings.backtest.cutoff)
        return check_supply(connection, seen, settings.supply)
