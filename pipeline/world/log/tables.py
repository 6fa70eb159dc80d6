"""Writes what a log measures, and hands it to the fitted world."""

from dataclasses import asdict, replace

from pipeline.errors import InputError
from pipeline.settings.model import Settings
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.threads import one_thread
from pipeline.simulation.viewers.features import FEATURES
from pipeline.storage.database import Connection, records
from pipeline.storage.tables import store_rows
from pipeline.world.fitted.fit import Logged
from pipeline.world.log.position import measure_position
from pipeline.world.log.queries import Log
from pipeline.world.log.rates import measure_rates
from pipeline.world.log.viewer import fit_viewer
from pipeline.world.parameters import Parameter


def store_log_fit(connection: Connection, sample: Sample, settings: Settings) -> None:
    _require_known_arms(connection, settings.impressions.random_arms or [])
    log = Log(connection, settings.backtest.cutoff, settings.impressions.random_arms)
    with one_thread("blas"):
        position = measure_position(log)
        viewer = fit_viewer(log, sample, position)
    measured = [*measure_rates(log), *viewer.weights]
    store_rows(connection, "models.position_effect", position.rows)
    store_rows(connection, "models.log_measures", list(map(asdict, measured)))
    store_rows(connection, "eval.click_prediction", viewer.scores)
    store_rows(connection, "eval.click_calibration", viewer.calibration)


def load_logged(connection: Connection) -> Logged:
    values = {each.parameter: each.value for each in _measures(connection)}
    slots = records(connection, "select factor from models.position_effect order by position")
    return Logged(
        click_rate=values.get("click_rate"),
        position_factors=tuple(slot["factor"] for slot in slots),
        watch_seconds=values.get("watch_seconds"),
        viewer_activity=values.get("viewer_activity"),
        taste_weights=tuple(values[n] for name in FEATURES if (n := f"taste_{name}") in values),
    )


def with_log_details(connection: Connection, listed: list[Parameter]) -> list[Parameter]:
    """Gives the world's parameters that came from the log their intervals and their caveats."""
    own = {each.parameter: each for each in _measures(connection)}
    methods = records(connection, "select distinct method from models.position_effect")
    for each in listed:
        if each.parameter == "position_power" and methods:
            own[each.parameter] = replace(each, note=f"{each.note} Method: {methods[0]['method']}.")
    return [own.get(each.parameter, each) if each.source == "measured" else each for each in listed]


def _measures(connection: Connection) -> list[Parameter]:
    rows = records(connection, "from models.log_measures")
    return [Parameter(**row, source="measured") for row in rows]


def _require_known_arms(connection: Connection, named: list[str]) -> None:
    query = (
        "select distinct lower(arm) as arm from clean.impressions where arm is not null order by 1"
    )
    arms = [row["arm"] for row in records(connection, query)] if named else []
    if unknown := [arm for arm in named if arm.lower() not in arms]:
        raise InputError(
            f"impressions.random_arms: the log has no arm '{unknown[0]}'. "
            f"It has {', '.join(arms[:20]) or 'none'}."
        )
