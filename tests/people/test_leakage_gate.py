import pytest

from pipeline.errors import CreatorsimError
from pipeline.orchestration.publish import publish
from pipeline.orchestration.receipts import GateError, run_stage
from pipeline.people.prediction import agents
from pipeline.storage.project import Project
from tests.model_server import ModelServer
from tests.people import panels


def test_a_prompt_that_holds_a_held_out_answer_publishes_nothing(empty, monkeypatch):
    with ModelServer() as server:
        llm = f'llm = {{ model = "openai/scripted", api_base = "{server.url}" }}'
        empty.configure(f'{llm}\npanel.conditions = ["full"]').raw.mkdir()
        (empty.raw / "panel.csv").write_text(panels.as_csv(3))
        (empty.raw / "codebook.csv").write_text(panels.CODEBOOK)
        project = Project.open(empty.path)
        run_stage(project, "clean")
        monkeypatch.setattr(agents, "without", lambda record, groups: list(record))
        with pytest.raises(GateError) as refusal:
            run_stage(project, "individuals")
    assert [check.name[:11] for check in refusal.value.checks if not check.passed] == [
        "no held-out"
    ]
    with pytest.raises(CreatorsimError, match="The individuals stage has not passed"):
        publish(project)
    assert not empty.warehouse.exists()
