import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.errors import InputError, RefusedError, UnavailableError
from harness.models.fetch import fetch
from harness.models.refs import model_ref

COMMIT = "a" * 40
FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{ }",
    "model.safetensors": bytes(2_000_000),
    "pytorch_model.bin": b"a pickle",
    "modeling.py": b"remote code",
    "onnx/config.json": b"{  }",
}
REPOSITORIES = {"lab/nli": list(FILES), "lab/pickled": ["config.json", "pytorch_model.bin"]}
FETCH = """
import logging, sys
from harness.errors import HarnessError
from harness.models.fetch import fetch
from harness.models.refs import model_ref
logging.basicConfig()
logging.getLogger("harness").setLevel("INFO")
for name in sys.argv[1:]:
    try:
        model = model_ref(name)
        print(model.revision, model.licence, *sorted(path.name for path in fetch(model).iterdir()))
    except HarnessError as error:
        print(type(error).__name__, error)
"""


class Hub(BaseHTTPRequestHandler):
    """A stand-in for the hub, which hangs up on everyone while `server.offline` is set."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.offline:
            return
        name = next((name for name in REPOSITORIES if f"/{name}" in self.path), None)
        if name and self.path.startswith("/api/"):
            siblings = [{"rfilename": file} for file in REPOSITORIES[name]]
            info = {"id": name, "sha": COMMIT, "siblings": siblings, "cardData": {"license": "mit"}}
            body = json.dumps(info).encode()
        else:
            body = FILES[self.path.split(f"{COMMIT}/")[1]] if name else b""
        self.send_response(200 if name else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header(*(("X-Repo-Commit", COMMIT) if name else ("X-Error-Code", "RepoNotFound")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.offline = [], False
        env = {key: value for key, value in os.environ.items() if not key.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HARNESS_CACHE_DIR": str(tmp_path / "cache"),
            "no_proxy": "127.0.0.1",
        }
        server.fetch = lambda *names: subprocess.run(
            [sys.executable, "-c", FETCH, *names],
            env=env,
            capture_output=True,
            text=True,
            timeout=30,
            check=True,
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_only_needed_files_are_downloaded_and_only_once(hub):
    first = hub.fetch("lab/nli")
    assert first.stdout.split() == [COMMIT, "mit", "config.json", "model.safetensors", "tokenizer.json"]
    assert "Downloading lab/nli (2 MB)" in first.stderr
    hub.requests.clear()
    assert hub.fetch("lab/nli").stdout == first.stdout
    assert hub.requests == []


def test_no_network_and_no_download_is_one_sentence(hub):
    hub.offline = True
    [line] = hub.fetch("cross-encoder/nli-deberta-v3-base").stdout.splitlines()
    assert line.startswith("UnavailableError cross-encoder/nli-deberta-v3-base is not on this machine")


def test_unknown_names_and_pickles_are_refused(hub):
    unknown, malformed, pickled = hub.fetch("lab/typo", "./no/such folder", "lab/pickled").stdout.splitlines()
    for line in (unknown, malformed):
        assert line.startswith("InputError")
        assert "facebook/bart-large-mnli" in line
    assert pickled.startswith("InputError lab/pickled has no safetensors")


@pytest.fixture
def folder(tmp_path):
    for name in ("config.json", "model.safetensors", "notes.txt"):
        (tmp_path / name).write_text(name)
    return tmp_path


def test_a_folder_is_pinned_by_its_model_files(folder):
    model = model_ref(str(folder))
    (folder / "notes.txt").write_text("changed")
    assert fetch(model) == folder.resolve()


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_changed_folder_is_refused(folder, name):
    model = model_ref(str(folder))
    (folder / name).write_text("changed")
    with pytest.raises(RefusedError, match=f"expected {model.revision}"):
        fetch(model)


def test_a_folder_that_is_gone_or_has_no_safetensors_is_explained(folder):
    model = model_ref(str(folder))
    with pytest.raises(UnavailableError, match="moved"):
        fetch(model.model_copy(update={"name": str(folder / "gone")}))
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="safetensors"):
        model_ref(str(folder))
