"""The folder's secret salt. It lies in one file, and nothing that is published derives it."""

import json
import logging
import re
import secrets
from hashlib import sha256
from typing import TYPE_CHECKING

from pipeline.errors import CreatorsimError
from pipeline.ingest.salts import Salts
from pipeline.storage.folder import DataFolder, move_into_place

if TYPE_CHECKING:
    from pipeline.storage.project import Project

_NOTE = "Never share this file. Keep it with raw/: without it, `forget` cannot find stored rows."

_log = logging.getLogger(__name__)


def salts_of(project: "Project") -> Salts:
    """Read the salts. The secret is empty in a folder that has none yet."""
    path, setting = project.folder.secret, project.settings.clean.salt
    try:
        kept = json.loads(path.read_bytes())
        if not re.fullmatch("[0-9a-f]{64}", kept["secret"]):
            raise ValueError
        return Salts.of(setting, kept["secret"], tuple(map(str, kept["salts"])))
    except FileNotFoundError:
        return Salts.of(setting)
    except OSError as error:
        raise CreatorsimError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise CreatorsimError(
            f"{path} is damaged. Restore it. Or delete it, and every viewer gets a new hash."
        ) from None


def secure(project: "Project") -> None:
    """Give the folder a secret, and bring what it stores under that. Hold the folder's lock."""
    folder, salts = project.folder, salts_of(project)
    had_secret, stamp = bool(salts.secret), _stamp(folder)
    if not had_secret or salts.word not in salts.earlier:
        salts = Salts(salts.word, salts.secret or secrets.token_hex(32), tuple(salts.words))
        _write(folder, salts)
    if stamp == stamp_of(salts):
        return
    from pipeline.privacy import rekeying  # slow to import

    if stamp is None:
        rekeying.rekey(project, salts, had_secret=had_secret)
    else:
        _log.warning("%s was lost or replaced, so every viewer gets a new hash.", folder.secret)
        rekeying.start_afresh(folder, stamp_of(salts))


def require_secret(project: "Project") -> Salts:
    """Return the salts, provided that they are those of the stored hashes."""
    salts = salts_of(project)
    if _stamp(project.folder) not in (None, stamp_of(salts)):
        raise CreatorsimError(
            f"{project.folder.secret} is missing or is another folder's, so the stored rows cannot "
            "be traced to anyone. Restore it, or use `creatorsim run` first. Nothing was changed."
        )
    return salts


def stamp_of(salts: Salts) -> str:
    return sha256(f"stamp:{salts.secret}".encode()).hexdigest()[:16]


def _stamp(folder: DataFolder) -> str | None:
    try:
        return folder.secret_stamp.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return None


def _write(folder: DataFolder, salts: Salts) -> None:
    draft = folder.secret.with_name(f".{folder.secret.name}.draft")
    kept = {"note": _NOTE, "secret": salts.secret, "salts": salts.words}
    draft.touch(0o600)
    draft.write_text(json.dumps(kept, indent=2), encoding="utf-8")
    move_into_place(draft, folder.secret)
