"""Writes what a log measures, and hands it to the fitted world."""

from dataclasses import asdict, replace
from io import BytesIO

import numpy as np
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.settings.model import Settings
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection, records, replace_table
from pipeline.storage.tables import store_rows
from pipeline.world.clicks.log_fit import LogFit
from pipeline.world.imitation.days import arm_number
from pipeline.world.imitation.fitting import fit_policy
from pipeline.world.loading import load_platform
from pipeline.world.log.position import measure_position
from pipeline.world.log.queries import Log
from pipeline.world.log.rates import measure_rates
from pipeline.world.log.stage import imitated_arms
from pipeline.world.log.viewer import fit_viewer
from pipeline.world.parameters import Parameter


def store_log_fit(connection: Connection, settings: Settings) -> None:
    _require_known_arms(connection, settings.impressions.random_arms or [])
    sample, cutoff = settings.sample.in_force(), settings.backtest.cutoff
    log = Log(connection, cutoff, settings.impressions.random_arms, sample.max_users)
    with one_thread("blas"):
        position = measure_position(log)
        data, _ = load_platform(connection, cutoff, sample.items_per_creator, "private.log_viewers")
        viewer = fit_viewer(*log.rows(data), data, position, log.has_skips)
        fit = viewer.fit and _with_arms(connection, viewer.fit)
        arms = {arm_number(fit, named) for named in imitated_arms(settings)}
        if fit:
            fit = replace(
                fit, policies={str(arm): fit_policy(data, fit, arm) for arm in sorted(arms)}
            )
    saved = BytesIO()
    np.savez(saved, **fit.as_arrays() if fit else {})
    replace_table(connection, "private.log_fit", pa.table({"arrays": [saved.getvalue()]}))
    measured = [*measure_rates(log), *viewer.measures]
    store_rows(connection, "models.position_effect", position.rows)
    store_rows(connection, "models.log_measures", list(map(asdict, measured)))
    store_rows(connection, "eval.click_prediction", viewer.scores)
    store_rows(connection, "eval.click_calibration", viewer.calibration)


def _with_arms(connection: Connection, fit: LogFit) -> LogFit:
    names, is_random = (
        connection.sql("select name, is_random from arms order by number").fetchnumpy().values()
    )
    return replace(fit, arm_names=np.array(names, str), is_random_arm=np.array(is_random, bool))


def with_log_details(connection: Connection, listed: list[Parameter]) -> list[Parameter]:
    """Give the world's parameters that the log measured their values, intervals and caveats."""
    rows = records(connection, "from models.log_measures")
    own = {row["parameter"]: Parameter(**row, source="measured") for row in rows}
    methods = records(connection, "select distinct method from models.position_effect")
    for each in listed:
        if each.parameter == "position_power" and methods:
            own[each.parameter] = replace(each, note=f"{each.note} Method: {methods[0]['method']}.")
    found = [
        own.get(each.parameter, each) if each.source == "measured" else each for each in listed
    ]
    return [each for each in found if each.note]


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
