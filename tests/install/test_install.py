"""The product as a user installs it: in an environment of its own, away from the checkout."""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
from contextlib import contextmanager, suppress
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname
from zipfile import ZipFile

import pytest

from pipeline.project_files import SQL, dbt_files
from tests.model_server import ModelServer
from tests.projects import Folder, Outcome, with_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it drops root's right to write")

CHECKOUT = Path(__file__).parents[2]
UV = shutil.which("uv", path=f"{CHECKOUT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}")
SMALL_DEMO = 'source = "demo"\ndemo = { channels = 20, videos = 300, users = 300, comments = 8000 }'
EMBEDDED = """
llm.model = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
profiles.scope = "needed"
gates.max_fallback_share = 1
simulation = { world = "paper", steps = 2, warmup_steps = 1, creators = 1, viewers = 30, seeds = 1, median_rate = 1 }
scenarios.agents.creator = "creagent"
"""


class Install:
    def __init__(self, place, requirement, *, resolve_afresh=False):
        """Dependencies come from the package's metadata: at this environment's versions, or not."""
        self.venv, self.cwd = place / "an environment", place / "an empty folder"
        self.data = Folder(self.cwd / "data")
        self.cwd.mkdir()
        pins = place / "pins.txt"
        pinned = [d for d in distributions() if d.name != "creatorsim" and not resolve_afresh]
        # A local build, as torch's "+cpu", may be in none of uv's indexes.
        pins.write_text("".join(f"{d.name}=={d.version.split('+')[0]}\n" for d in pinned))
        uv("venv", "--python", sys.executable, self.venv)
        uv("pip", "install", "--python", self.venv, "--constraints", pins, requirement)
        [self.packages] = self.venv.glob("lib/*/site-packages")
        _borrow_bytecode(self.packages)

    def cli(self, *arguments, prefix=(), **variables):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
        done = subprocess.run(
            [*prefix, self.venv / "bin" / "creatorsim", *arguments],
            cwd=self.cwd,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)


def uv(*arguments):
    assert UV, "uv is missing; `make install` fetches it"
    done = subprocess.run(
        [UV, "--no-progress", *arguments], cwd="/", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def _borrow_bytecode(packages):
    """Compiling would take minutes. Python checks each file against its source, so this is safe."""
    ours = Path(sysconfig.get_path("purelib"))
    for folder, _, _ in list(os.walk(packages)):
        compiled = ours / Path(folder).relative_to(packages) / "__pycache__"
        with suppress(OSError):
            shutil.copytree(compiled, Path(folder) / "__pycache__", copy_function=_link)


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@contextmanager
def read_only(root):
    """Gives what to put before a command. Files keep their modes, as uv's cache shares them."""
    folders = [Path(folder) for folder, _, _ in os.walk(root)]
    for folder in folders:
        folder.chmod(stat.S_IRUSR | stat.S_IXUSR)
    try:
        drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        prefix = drop if os.geteuid() == 0 else []
        assert subprocess.run([*prefix, "touch", root / "x"], capture_output=True).returncode
        yield prefix
    finally:
        for folder in folders:
            folder.chmod(stat.S_IRWXU)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", built, CHECKOUT)
    return next(built.glob("*.whl")).as_uri()


@pytest.fixture
def git():
    """What is committed, and not the working files."""
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, text=True).strip()
    return f"git+{CHECKOUT.as_uri()}@{head}"


def test_the_wheel_holds_every_file_that_the_product_reads(wheel):
    built = url2pathname(urlparse(wheel).path)
    package = (f for f in (CHECKOUT / "pipeline").rglob("*.*") if "__pycache__" not in f.parts)
    files = (f.relative_to(CHECKOUT) for f in [*package, *dbt_files(), *SQL.rglob("*.*")])
    wanted = {"pipeline/" + file.as_posix().removeprefix("pipeline/") for file in files}
    assert wanted - set(ZipFile(built).namelist()) == set()


@pytest.mark.slow
def test_the_wheel_runs_the_job_from_a_read_only_install_and_home(wheel, tmp_path):
    install = Install(tmp_path, f"creatorsim @ {wheel}")
    assert not (install.packages / "torch").exists()
    assert install.cli("init").code == 0
    refused = install.cli("run")
    assert refused.code == 2
    assert f'pip install "creatorsim[local] @ {wheel}"' in refused.err

    with ModelServer() as server, read_only(install.venv) as prefix:
        install.data.configure(SMALL_DEMO + with_model(server.url))
        home = {"HOME": str(install.venv), "XDG_CACHE_HOME": str(install.venv / "cache")}
        outcome = install.cli("run", prefix=prefix, **home)
    assert outcome.code == 0, outcome.err
    assert "mf against pop" in outcome.out
    assert "<svg" in install.data.report
    finished = "select count(*) as n from sim.runs where status = 'finished'"
    assert install.cli("sql", finished, "--format", "csv").out == "n\n5\n"
    assert [path.name for path in install.cwd.iterdir()] == ["data"]


@pytest.mark.slow
def test_a_git_install_with_the_newest_dependencies_runs_the_demo_without_an_llm(git, tmp_path):
    install = Install(tmp_path, f"creatorsim @ {git}", resolve_afresh=True)
    outcome = install.cli("run")
    assert outcome.code == 0, outcome.err
    assert outcome.err.startswith("Warning: The embedded model is not installed")
    assert f'pip install "creatorsim[local] @ {git}"' in outcome.err
    assert "mf against pop" in outcome.out
    assert install.data.rows("select distinct model from sim.runs") == [(None,)]
    assert install.data.rows("select distinct written_by from profiles.creators") == [
        ("statistics",)
    ]


@pytest.mark.slow
@pytest.mark.embedded
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_with_the_extra_the_embedded_model_decides(source, request, tmp_path):
    install = Install(tmp_path, f"creatorsim[local] @ {request.getfixturevalue(source)}")
    install.data.configure(SMALL_DEMO + EMBEDDED)
    outcome = install.cli("run")
    assert outcome.code == 0, outcome.err
    assert install.data.rows("select distinct decided_by from sim.decisions") == [("llm",)]
