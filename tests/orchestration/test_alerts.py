import json
import logging
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import duckdb
import pytest

from pipeline.gates.check import Check
from pipeline.orchestration import alerts
from pipeline.simulation.runs.making import RunOutcome
from pipeline.storage.folder import DataFolder

SECRET = "made-up-secret-path"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts.append(body["text"])
        with suppress(ConnectionError):
            for _ in range(0 if self.server.status else 20):  # a reply that trickles
                self.wfile.write(b"H")
                time.sleep(0.1)
            self.send_response(self.server.status)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.texts, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(alerts.WEBHOOK, server.url)
        yield server
        server.shutdown()


def test_a_failed_gate_and_wrong_settings_post_once_each_and_the_url_is_kept_nowhere(hook, empty):
    empty.configure("[llm]\nmodel = 'none'\n[scenarios.a]\ncreator = 'history'").raw.mkdir()
    (empty.raw / "comments.csv").write_text("nothing,known\n1,2\n")
    hook.status = 500
    outcome = empty.cli("run")
    assert outcome.code == 2
    [text] = hook.texts
    assert "The clean gate failed" in text
    assert "The alert was not delivered" in outcome.err
    assert SECRET not in outcome.err + outcome.out
    assert not [
        f for f in empty.path.rglob("*") if f.is_file() and SECRET.encode() in f.read_bytes()
    ]

    assert empty.configure("[simulation]\nstepz = 3").cli("run").code == 2
    assert ["stepz" in text for text in hook.texts] == [False, True]


def test_failed_runs_share_one_post_in_which_text_stays_text(hook, tmp_path):
    bad = Check("ends", "error", False, f"<!channel> at {hook.url}")
    sound = RunOutcome("a/seed-0", "id", False, [Check("odd", "warning", False, "only odd")])
    alerts.alert_on_failed_runs(tmp_path, [sound])
    alerts.alert_on_failed_runs(
        tmp_path, [sound, *[RunOutcome("b/seed-0", "id", False, [bad])] * 12]
    )
    [text] = hook.texts
    assert "12 of 13 simulation runs failed.\nb/seed-0: &lt;!channel> at [redacted]\n" in text
    assert text.endswith("And 2 more.")


def test_a_changed_verdict_is_posted_once_even_after_an_outage_or_a_partial_publication(
    hook, tmp_path
):
    folder = DataFolder(tmp_path)
    folder.prepare()

    def publish(verdict, status=200):
        folder.warehouse.unlink(missing_ok=True)
        with duckdb.connect(folder.warehouse) as connection:
            if verdict:
                connection.execute(
                    "create schema eval; create table eval.decision as "
                    f"select 'mine' as scenario, '{verdict}' as verdict, 'Because.' as reason"
                )
        hook.status = status
        hook.texts.clear()
        alerts.alert_on_changed_verdicts(folder)
        return [text.splitlines()[1] for text in hook.texts]

    assert publish("open") == publish("open") == publish(None) == []
    assert publish("ship", status=503) == publish("ship") == ["mine: from open to ship. Because."]
    assert publish("ship") == []


@pytest.mark.parametrize("kind", ["trickles", "closed", "no URL"])
def test_a_dead_webhook_costs_only_a_warning(hook, kind, monkeypatch, tmp_path):
    monkeypatch.setattr(alerts, "DEADLINE_S", 0.5)
    hook.status = 0
    if kind == "closed":
        hook.shutdown()
        hook.server_close()
    elif kind == "no URL":
        monkeypatch.setenv(alerts.WEBHOOK, SECRET)
    said = []
    monkeypatch.setattr(logging.getLogger(alerts.__name__), "warning", lambda *a: said.append(a))
    assert not alerts.post(tmp_path, "News.")
    assert len(said) == 1
    assert SECRET not in str(said)
