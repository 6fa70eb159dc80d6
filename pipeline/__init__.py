"""creatorsim: what a ranking change does to viewers and creators over the long run."""

import os
from pathlib import Path

# Each of these libraries calls home unless told not to, and some decide when they are imported.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    DO_NOT_TRACK="1",
    GX_ANALYTICS_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_AUTOROUTER_PRESETS="True",
    LITELLM_LOCAL_BLOG_POSTS="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_POLICY_TEMPLATES="True",
)

# Threads that spin while they wait slow the embedded model several times over on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# After Ctrl-C or a kill, a helper process frees dbt's and loky's semaphores, and would warn of it.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")


def _can_write(folder: Path) -> bool:
    return os.access(next(filter(os.path.exists, [folder, *folder.parents])), os.W_OK)


# For compiled code and dbt's manifest. Both are run as found, so they may lie neither in the data
# folder nor under a name that others could guess. A read-only container has no cache to offer.
_user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
CACHE = Path(_user_cache).absolute() / "creatorsim"
if not _can_write(CACHE):
    from tempfile import TemporaryDirectory

    _scratch = TemporaryDirectory(prefix="creatorsim-")
    CACHE = Path(_scratch.name)
    if not _can_write(Path(__file__).parent):  # numba's first choice
        os.environ.setdefault("NUMBA_CACHE_DIR", _scratch.name)
