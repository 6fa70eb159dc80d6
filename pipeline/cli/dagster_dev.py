"""The process of `creatorsim ui`: `dagster dev`, with the report served and changes reloaded."""

import os
import runpy
import secrets
import signal
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from pipeline.storage.folder import DataFolder

HOST = "127.0.0.1"

_LOCATION = "pipeline.definitions"
_RELOAD = f"""mutation {{
    reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }}
}}"""
_RETRY_SECONDS = 2


def main(port: str, folder: DataFolder, config: Path | None) -> None:
    # A job in the background inherits "ignore", and Dagster stops its processes by this signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["CREATORSIM_REPORT_URL"] = _serve(folder.report)
    threading.Thread(target=_reload_on_change, args=(port, folder, config), daemon=True).start()
    sys.argv = ["dagster", "dev", "-m", _LOCATION, "--host", HOST, "--port", port]
    sys.argv += ["--log-level", "warning"]
    runpy.run_module("dagster", run_name="__main__")


def _serve(report: Path) -> str:
    """A browser follows no link from a page to a file. The path keeps other sites' pages out."""
    secret = f"/{secrets.token_urlsafe()}/report.html"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != secret or not report.exists():
                self.send_error(404, "No report has been published at this address")
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(report.read_bytes())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer((HOST, 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://{HOST}:{server.server_port}{secret}"


def _reload_on_change(port: str, folder: DataFolder, config: Path | None) -> None:
    """Dagster learns of new assets, partitions and versions only from a reload."""
    from pipeline.orchestration.inputs import changes  # slow to import, and the UI need not wait

    stamps = [replace(folder, is_demo=is_demo).publication_stamp for is_demo in (False, True)]
    for _ in changes(folder.root, config, also=stamps):
        while not _reload(port):
            time.sleep(_RETRY_SECONDS)


def _reload(port: str) -> bool:
    try:
        address = f"http://{HOST}:{port}/graphql"
        httpx.post(address, json={"query": _RELOAD}, timeout=300, trust_env=False)
    except httpx.HTTPError:  # it is still starting
        return False
    return True


if __name__ == "__main__":
    main(sys.argv[1], DataFolder(Path(sys.argv[2])), Path(sys.argv[3]) if sys.argv[3] else None)
