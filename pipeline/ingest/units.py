"""Refuses the files whose watch times or durations are not plausible as seconds."""

import duckdb
import pyarrow as pa

from pipeline.ingest.rows import Kind
from pipeline.ingest.staging import Reading, Staging, view_parts
from pipeline.project_files import read_sql

_OURS = {"videos": "duration", "impressions": "watch"}
_FINDINGS = {
    "long": "too long to be in seconds, and may be in milliseconds",
    "short": "too short to be in seconds, and may be in minutes",
    "beyond the video": "several times as long as their videos, and may be in milliseconds, unless "
    "the videos' durations are in minutes",
}


def implausible(readings: dict[str, Reading], stage: Staging) -> dict[str, str]:
    """Return the refusal of each such file. It is judged at every run, as videos may come later."""
    read = {name: each for name, each in readings.items() if each.status == "read"}
    if not any(each.lengths for each in read.values()):
        return {}
    refusals: dict[str, str] = {}
    with duckdb.connect(config={"temp_directory": ""}) as con:
        con.execute("set enable_progress_bar = false")
        con.execute(
            "create view videos as select 0 as reading_id, '' as video_id, 0 as duration_seconds"
        )
        for kind in _OURS:
            sound = {each.id for name, each in read.items() if name not in refusals}
            judged = {each.id: name for name, each in read.items() if kind in each.lengths}
            # Every video's length is needed, but a log's first rows are enough.
            parts = (
                stage.paths(kind, sound) if kind == "videos" else stage.first_paths(kind, {*judged})
            )
            if not parts:
                continue
            view_parts(con, kind, parts)
            stated = [read[name].lengths[kind][1] for name in judged.values()]
            schema = pa.schema({"reading_id": pa.int64(), "has_unit": pa.bool_()})
            con.register("judged", pa.table([list(judged), stated], schema=schema))
            con.register("sound", pa.table({"reading_id": pa.array(sound, pa.int64())}))
            for each, finding, usual in con.execute(read_sql(f"clean/judge_{kind}")).fetchall():
                refusals[judged[each]] = _message(kind, read[judged[each]], finding, usual)
    return refusals


def _message(kind: Kind, reading: Reading, finding: str, usual: float) -> str:
    header, has_unit = reading.lengths[kind]
    ours = _OURS[kind]
    fix = f'State the unit under [columns]: {ours}_ms = "{header}", or {ours}_minutes'
    fix += "." if has_unit or finding == "beyond the video" else f" or {ours}_seconds."
    if reading.format == "query":
        fix = f"Name the column {ours}_ms, {ours}_minutes or {ours}_seconds, as its unit is."
    return (
        f"has values of '{header}' that are {_FINDINGS[finding]}: their median would be "
        f"{usual:,.6g} seconds. {fix} If the unit is right, cap them in inputs/{kind}.sql."
    )
