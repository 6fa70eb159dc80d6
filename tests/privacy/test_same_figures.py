"""The same files and settings give the same figures, whatever a folder's secret."""

import pytest

from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.tables import write_demo
from pipeline.privacy.secret import salts_of
from pipeline.storage.project import Project
from tests.model_server import ModelServer
from tests.projects import Folder

DATA = DemoSettings(channels=14, videos=200, users=160, comments=2500)
SETTINGS = """
llm = {{ model = "openai/scripted", api_base = "{url}", embedding_model = "openai/vectors", embedding_api_base = "{url}" }}
profiles.scope = "needed"
sample = {{ max_users = 40, min_interactions_per_user = 6 }}
simulation = {{ steps = 8, warmup_steps = 2, seeds = 1 }}
individuals.viewers = {{ conditions = ["partial", "other_person", "direct", "combined", "fitted"], people = 6, questions = 1 }}

[scenarios.today]
ranker = "mf"

[scenarios.minds]
world = "paper"
steps = 3
creator = "creagent"
expert_notes = true
compare_with = false
viewer = "recagent"
viewer_options = {{ agents = 3, pages = 1 }}
"""


def figures(folder):
    """Every table, with raw ids for hashes, and with scenarios for runs."""
    salts = salts_of(Project.open(folder.path))
    users = [f"demo-user-{number:08}" for number in range(DATA.users)]
    names = {salts.salted(user): user for user in users}
    names |= dict(folder.rows("select run_id, scenario || seed from sim.runs"))
    names |= dict.fromkeys((v for (v,) in folder.rows("select data_version from sim.runs")), "data")
    names |= {row[0]: "key" for row in folder.rows("from models.world_fit")}

    def plain(value):
        if isinstance(value, float):
            return float(f"{value:.10g}")  # the order of a sum's terms changes its last bits
        return names.get(value, value) if isinstance(value, str) else value

    tables = folder.tables(but=("ops", "clean"))
    return {name: sorted(repr([*map(plain, r)]) for r in rows) for name, rows in tables.items()}


@pytest.mark.slow
def test_two_folders_agree_on_every_figure_and_every_request(tmp_path):
    built = []
    for name in ("one", "other"):
        folder = Folder(tmp_path / name)
        folder.raw.mkdir(parents=True)
        write_demo(folder.raw, DATA)
        with ModelServer() as server:
            folder.configure(SETTINGS.format(url=server.url)).run()
        asked = sorted(repr(body) for body in server.requests if "messages" in body)
        built.append((figures(folder), asked, set(folder.rows("from small_youtube.users"))))
    (one, asked, users), (other, asked_again, other_users) = built
    assert users.isdisjoint(other_users)
    assert one["eval.individual_fidelity"] and one["sim.agents"] and one["eval.summary"]
    assert [name for name in one if one[name] != other[name]] == []
    assert asked == asked_again
