"""A Hugging Face Hub on loopback, so that tests run the real download code."""

import hashlib
import json
import re
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

_API = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/(revision|tree)/[^/]+(?:/(.+))?)?")
_FILE = re.compile(r"(?:/datasets)?/([^/]+/[^/]+)/resolve/[^/]+/(.+)")


@contextmanager
def serving(handler):
    """Run an HTTP handler class on a free loopback port, and yield its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def loopback_hub(repositories):
    """Serve {"owner/name": folder}, as data sets and as models, to this process and its children.

    Downloads go to an empty cache. Yields the list of "owner/name/file" fetched so far.
    """
    from huggingface_hub import constants

    fetched = []

    class Handler(_Hub):
        folders = repositories
        log = fetched

    with (
        serving(Handler) as url,
        tempfile.TemporaryDirectory() as cache,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in ("MOLGLOT_OFFLINE", "HF_HUB_OFFLINE"):
            patch.delenv(name, raising=False)
        patch.setenv("HF_ENDPOINT", url)
        patch.setenv("HF_HUB_CACHE", cache)
        patch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        # The client reads its environment once, on import.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "ENDPOINT", url)
        patch.setattr(constants, "HF_HUB_CACHE", cache)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        patch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        yield fetched


class _Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        route = _API.fullmatch(path) or _FILE.fullmatch(path)
        if not route or route[1] not in self.folders:
            return self._send(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        files = _contents(Path(self.folders[route[1]]))
        commit = _digest("".join(name + _digest(files[name]) for name in files).encode())
        missing = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
        if route.re is _FILE:
            if route[2] not in files:
                return self._send(404, b"{}", missing)
            if self.command == "GET":
                self.log.append(f"{route[1]}/{route[2]}")
            content = files[route[2]]
            return self._send(200, content, {"X-Repo-Commit": commit, "ETag": _digest(content)})
        if route[2] != "tree":
            info = {"id": route[1], "sha": commit, "siblings": [{"rfilename": n} for n in files]}
            return self._send(200, json.dumps(info).encode(), {})
        tree = [
            {"type": "file", "path": name, "size": len(content), "oid": _digest(content)}
            for name, content in files.items()
            if not route[3] or name.startswith(f"{route[3]}/")
        ]
        if not tree:
            return self._send(404, b"{}", missing)
        return self._send(200, json.dumps(tree).encode(), {})

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _contents(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _digest(content):
    return hashlib.sha1(content).hexdigest()
