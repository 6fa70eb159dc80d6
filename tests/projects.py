"""Small data folders, and the command line run in this process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import duckdb

from pipeline.cli.app import main
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.tables import write_demo
from pipeline.ingest.salts import Salts

SALTS = Salts.of(None, "5a17" * 16)
TINY = DemoSettings(channels=24, videos=500, users=400, comments=9000)

NO_MODEL = """
[llm]
model = "none"

[simulation]
world = "paper"
steps = 18
warmup_steps = 4
viewers = 60
seeds = 2

[scenarios.pop]
creator = "history"
ranker = "pop"

[scenarios.mf]
creator = "history"
"""


def with_model(url, llm=""):
    """NO_MODEL, with profiles from a server and one short run of LLM creators."""
    model = f'model = "openai/scripted"\napi_base = "{url}"\n{llm}'
    return NO_MODEL.replace('model = "none"', model) + (
        "[scenarios.agents]\ncreator = 'creagent'\ncreators = 8\nsteps = 6\nseeds = 1\ncompare_with = false\n"
    )


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@dataclass
class Folder:
    path: Path

    @property
    def raw(self):
        return self.path / "raw"

    @property
    def warehouse(self):
        return self.path / "warehouse.duckdb"

    @property
    def report(self):
        return (self.path / "report.html").read_text(encoding="utf-8")

    def configure(self, text):
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "creatorsim.toml").write_text(text)
        return self

    def fill(self):
        self.raw.mkdir(parents=True)
        write_demo(self.raw, TINY)
        return self.with_secret(SALTS.secret)

    def with_secret(self, secret):
        """Folders that share a secret have the same hashes, and so can be compared row by row."""
        (self.path / "secret_salt.json").write_text(json.dumps({"secret": secret, "salts": []}))
        return self

    def cli(self, *arguments):
        out, err, code = io.StringIO(), io.StringIO(), 0
        argv = ["creatorsim", *arguments, "--data", str(self.path)]
        with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
            try:
                main()
            except SystemExit as stop:
                code = stop.code
        return Outcome(code, out.getvalue(), err.getvalue())

    def run(self, *arguments):
        outcome = self.cli("run", *arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def rows(self, query):
        with duckdb.connect(self.warehouse, read_only=True) as connection:
            return connection.execute(query).fetchall()

    def value(self, query):
        [(value,)] = self.rows(query)
        return value

    def tables(self, *, but=("ops",)):
        """The rows of every table outside the schemas named, in a fixed order."""
        listed = "select table_schema, table_name from information_schema.tables"
        with duckdb.connect(self.warehouse, read_only=True) as connection:
            return {
                f"{schema}.{name}": connection.sql(f"from {schema}.{name} order by all").fetchall()
                for schema, name in connection.sql(listed).fetchall()
                if schema not in but
            }


def command(folder, *arguments):
    """The arguments that run the installed command in a process of its own."""
    return [str(Path(sys.executable).with_name("creatorsim")), *arguments, "--data", folder.path]
