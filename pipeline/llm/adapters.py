"""A saved adapter, as far as it can be known without torch."""

import hashlib
import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from pipeline.errors import InputError
from pipeline.installation import install_command
from pipeline.llm.settings import EMBEDDED_PROVIDER, LlmSettings

CONFIG_FILE = "adapter_config.json"  # peft's own names, so that peft can load the folder
WEIGHTS_FILE = "adapter_model.safetensors"


@dataclass(frozen=True)
class SavedAdapter:
    folder: Path
    digest: str  # of its weights


def find_adapter(settings: LlmSettings, folder: Path) -> SavedAdapter:
    require_adaptable(settings)
    try:
        base = json.loads((folder / CONFIG_FILE).read_bytes())["base_model_name_or_path"]
        digest = hashlib.sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest()[:12]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise unreadable(folder, error) from None
    if base != settings.embedded_name:
        raise InputError(
            f"The adapter in {folder} was trained for '{EMBEDDED_PROVIDER}/{base}', not for "
            f"'{settings.model}'. Give both scenarios the same model."
        )
    return SavedAdapter(folder, digest)


def require_adaptable(settings: LlmSettings) -> None:
    if not settings.is_embedded:
        raise InputError(
            f"An adapter needs the model's weights, and '{settings.model}' is not embedded. "
            f'Set model = "{EMBEDDED_PROVIDER}/<Hugging Face name or folder>" in that scenario.'
        )
    if missing := [name for name in ("torch", "transformers", "peft") if not find_spec(name)]:
        raise InputError(
            f"An adapter needs {', '.join(missing)}. Install the extra 'local': {install_command()}"
        )


def unreadable(folder: Path, error: Exception) -> InputError:
    words = " ".join(str(error).split())[:300]
    return InputError(f"Cannot read the adapter in {folder}: {words}. Delete it, and train again.")
