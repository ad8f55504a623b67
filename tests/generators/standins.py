"""A stand-in endpoint on loopback, and workspaces whose designs use it."""

import json
import shutil
import threading
import tomllib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tomli_w
from typer.testing import CliRunner

from harness.cli.app import app
from harness.models.refs import model_ref
from harness.runs.designs import pin_design

ROOT = Path(__file__).parents[2]
SMALL_NLI = model_ref("cross-encoder/nli-deberta-v3-small").model_dump()
SMALL_WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def completion(text, finish="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish}]}), {}


def question(body):
    """The labelled values of a request's last message, and its last line as `task`."""
    *lines, task = body["messages"][-1]["content"].split("\n")
    return dict(line.split(": ", 1) for line in lines) | {"task": task.split()[0]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        answer = self.server.answer(body)
        status, text, headers = completion(answer) if isinstance(answer, str) else answer
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [text] if isinstance(text, str) else text:
                self.wfile.write(chunk.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(answer):
    """`answer` maps a request's body to a text, or to a status, a body and headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.calls = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def command(*arguments):
    """The real command in this process, whose models are loaded already."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def equip(workspace, study, shipped, url, **settings):
    """Pin the study's real protocol and prompts, and a shipped design as `default` on small models."""
    root, protocol = workspace.root, f"frozen/protocols/{study.name}.json"
    shutil.copytree(ROOT / "frozen/prompts", root / "frozen/prompts", dirs_exist_ok=True)
    workspace.pins.freeze(
        f"{study.name}/protocol", protocol, (ROOT / protocol).read_bytes(), reason="A test."
    )
    design = tomllib.loads((ROOT / study.design_folder / f"{shipped}.toml").read_text())
    generator = {"backend": "endpoint", "url": url, "model": "writer"}
    design["settings"] |= {"verifier": "tiny2", "generator": generator} | settings
    (root / study.design_folder).mkdir()
    (root / study.design_folder / "default.toml").write_text(tomli_w.dumps(design))
    pin_design(workspace, study, "default", reason="A test.")
