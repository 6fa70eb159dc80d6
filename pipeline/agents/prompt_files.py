"""prompts/ beside the settings: a text file for each template."""

from pathlib import Path

from pipeline.agents.prompts.editing import defaults, fault_in
from pipeline.errors import InputError
from pipeline.settings.options import suggest


def write_prompts(beside: Path) -> int:
    """Returns how many were written. A file that is there already is left as it is."""
    files = {beside / "prompts" / f"{key}.txt": text for key, text in defaults().items()}
    missing = {file: text for file, text in files.items() if not file.exists()}
    for file, text in missing.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.strip() + "\n", encoding="utf-8")
    return len(missing)


def read_edits(beside: Path) -> dict[str, str]:
    """Those that differ from the defaults. Other folders under prompts/ are the user's own."""
    known, edits = defaults(), {}
    groups = {key.partition("/")[0] for key in known}
    for file in sorted((beside / "prompts").glob("*/[!.]*")):
        key = f"{file.parent.name}/{file.stem}".lower()
        if file.parent.name.lower() not in groups or file.suffix.lower() != ".txt":
            continue
        if key not in known:
            raise InputError(f"{file} is no prompt of ours; {suggest(key, list(known))}")
        text, default = _text(file), known[key]
        if text != default.strip():
            if fault := fault_in(text, default):
                raise InputError(f"{file} {fault}.")
            edits[key] = default[: -len(default.lstrip())] + text
    return edits


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError(f"{file} is not in UTF-8. Save it so.") from None
