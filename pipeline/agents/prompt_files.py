"""prompts/ beside the settings: a text file for each template."""

from pathlib import Path

from pipeline.agents.prompts.wording import Wording, defaults, fault_in
from pipeline.errors import InputError
from pipeline.settings.options import suggest

# These are for profiles, which are written once for each model, or for no scenario at all.
_SHARED = (
    *("profiles/", "individuals/", "interviewer/", "creator_memory/notes"),
    *("recagent/profiler", "recagent/history", "recagent/title", "recagent/genre_share"),
    *("recagent/interests", "recagent/traits", "recagent/role"),
)


def write_prompts(beside: Path) -> int:
    """Returns how many were written. A file that is there already is left as it is."""
    files = {beside / "prompts" / f"{key}.txt": text for key, text in defaults().items()}
    missing = {file: text for file, text in files.items() if not file.exists()}
    for file, text in missing.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.strip() + "\n", encoding="utf-8")
    return len(missing)


def read_texts(folder: Path) -> dict[str, str]:
    """By key. Folders in it that are not named for a group of prompts are the user's own."""
    known, texts = defaults(), {}
    groups = {key.partition("/")[0] for key in known}
    for file in sorted(folder.glob("*/[!.]*")):
        key = f"{file.parent.name}/{file.stem}".lower()
        if file.parent.name.lower() not in groups or file.suffix.lower() != ".txt":
            continue
        if key not in known:
            raise InputError(f"{file} is no prompt of ours; {suggest(key, list(known))}")
        text, default = _text(file), known[key]
        if text == default.strip():
            texts[key] = default
        elif fault := fault_in(text, default):
            raise InputError(f"{file} {fault}.")
        else:
            texts[key] = default[: -len(default.lstrip())] + text
    return texts


def scenario_wording(name: str, folder: Path, shared: Wording) -> Wording:
    """A scenario's own folder of prompts, laid over those that all share."""
    place = f"scenarios.{name}.prompts"
    if not (texts := read_texts(folder)):
        raise InputError(
            f"{place}: {folder} holds no prompt. Lay it out like prompts/, as in "
            f"{folder.name}/creagent/system.txt; `creatorsim init --prompts` writes every one."
        )
    ours = defaults()
    for key, text in texts.items():
        if key.startswith(_SHARED) and text not in (ours[key], shared.edits.get(key)):
            raise InputError(
                f"{place}: all scenarios share what {key} is for, so edit it under prompts/."
            )
    return Wording(shared.edits | {k: v for k, v in texts.items() if not k.startswith(_SHARED)})


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError(f"{file} is not in UTF-8. Save it so.") from None
