"""What survey tools add to the answers: more header rows, and columns about the response."""

import re
from collections.abc import Collection

from pipeline.ingest.readers.names import plain
from pipeline.ingest.readers.survey import Sheet, SurveyRow
from pipeline.ingest.readers.survey_headers import RESPONDENT, WAVE

# As named by Qualtrics, SurveyMonkey, LimeSurvey, REDCap, Google's and Microsoft's forms.
_PERSONAL = re.compile(
    r"ip|ipaddr|ipaddress|(recipient|respondent|your)?e?mail(address)?|(recipient)?(first|last)name"
    r"|(location)?(latitude|longitude)|(street|home|postal|mailing)?address\d?|phone(number)?"
)
_METADATA = re.compile(
    r"(start|end|recorded|submit|submission|completion|lastmodified)(date|time)|datestamp"
    r"|(started|submitted|completed|finished)at|date(started|submitted|lastaction)|timestamp"
    r"|durationinseconds|responseid|responsetype|collectorid|customdata\d*|external(data)?reference"
    r"|distributionchannel|(user|start)language|lastpage|refurl|referr?er(url)?|useragent|networkid"
    r"|prolificpid|workerid|assignmentid|redcap\w+|q(recaptcha|relevantid|ballotbox|terminate)\w*"
    r"|\w+(firstclick|lastclick|pagesubmit|clickcount|operatingsystem)"
)
# These could be questions, so they go only from a file that a tool evidently wrote.
_PERHAPS_METADATA = re.compile(
    r"status|progress|finished|duration|seed|token|name|id|browser|language"
)
_ADDRESS = re.compile(
    r"(?<![\w.])(\d{1,3}\.){3}\d{1,3}(?![\w.])|[\w.+-]@[\w-]+\.\w"
    r"|(?i:^([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}$|^[0-9a-f:]{2,}::[0-9a-f:]+$)"
)
_LABEL_ROWS = 2  # Qualtrics has the wording and then its import ids


def without_extras(
    sheet: Sheet, named: Collection[str], notes: set[str]
) -> tuple[Sheet, list[str]]:
    """With the columns left out. Those `named` by the user stay, but never an address in them."""
    rows = _without_labels(sheet)
    if len(rows) < len(sheet.rows):
        notes.add(f"Further header rows that are left out: {len(sheet.rows) - len(rows)}.")
    names, asked = sheet.names, set(map(plain, named))
    is_export = any(map(_METADATA.fullmatch, names)) or {"progress", "finished"} <= set(names)
    is_export |= "ipaddress" in names or len(rows) < len(sheet.rows)
    kept: list[tuple[int, set[str]]] = []  # each column's index, and the values to hide in it
    for at, name in enumerate(names):
        values = {row.cells[at] for row in rows} - {""}
        addresses = set(filter(_ADDRESS.search, values))
        # A question may be called "email" too, and then many share each answer.
        is_personal = 2 * len(addresses) > len(values) or (
            _PERSONAL.fullmatch(name) and (is_export or 3 * len(values) > len(rows))
        )
        is_extra = _METADATA.fullmatch(name) or (is_export and _PERHAPS_METADATA.fullmatch(name))
        if name in (RESPONDENT, WAVE):
            kept.append((at, set()))
        elif name in asked or not (is_personal or is_extra):
            kept.append((at, addresses))
    left_out = [cell for at, cell in enumerate(sheet.header) if at not in dict(kept)]
    if left_out:
        notes.add(f"Columns about the response that are left out: {', '.join(left_out)}.")
    if blanked := sum(len(hidden) for _, hidden in kept):
        notes.add(f"Answers that hold an address and are left empty: {blanked}.")
    rows = [
        SurveyRow(place, ["" if cells[at] in hidden else cells[at] for at, hidden in kept])
        for place, cells in rows
    ]
    return Sheet(sheet.kind, [sheet.header[at] for at, _ in kept], rows), left_out


def _without_labels(sheet: Sheet) -> list[SurveyRow]:
    """Joined files repeat the labels further down."""
    respondent, wave = sheet.names.index(RESPONDENT), sheet.names.index(WAVE)
    head = [row.cells for row in sheet.rows[:_LABEL_ROWS]]

    def is_label(cells: list[str]) -> bool:
        waves = {row.cells[wave] for row in sheet.rows if row.cells != cells}
        repeats = sum(plain(a) == b != "" for a, b in zip(cells, sheet.names, strict=True))
        is_no_wave = cells[wave] not in waves and not re.search(r"\d", cells[wave])
        has_no_key = not (cells[respondent] or cells[wave])
        is_worded = len(waves) > 1 and is_no_wave and not re.search(r"\d", cells[respondent])
        return repeats > 1 or has_no_key or is_worded or any("ImportId" in c for c in cells)

    last = max((at for at, cells in enumerate(head) if is_label(cells)), default=-1)
    return [row for row in sheet.rows if row.cells not in head[: last + 1]]
