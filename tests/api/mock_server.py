"""An OpenAI-compatible server on loopback, which does as a test's script says."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from loopback_hub import serving

HANG = "hang"
DROP = "drop"


@dataclass
class Reply:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    prompt: str
    body: dict
    key: str
    time: float


@dataclass
class Server:
    url: str = ""
    calls: list[Call] = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)

    def sent(self):
        return Counter(call.prompt for call in self.calls)


def refusal(status, message, code=None, **headers):
    return Reply({"error": {"message": message, "code": code}}, status, headers)


@contextmanager
def mock_server(script):
    """`script(prompt, attempt)` gives a Reply, HANG or DROP. Attempts count from 1."""
    server, lock = Server(), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = body["messages"][0]["content"]
            prompt = content if isinstance(content, str) else content[0]["text"]
            with lock:
                key = self.headers["Authorization"].removeprefix("Bearer ")
                server.calls.append(Call(prompt, body, key, time.monotonic()))
                attempt = server.sent()[prompt]
            reply = script(prompt, attempt)
            if reply == HANG:
                server.closing.wait(60)
            elif reply != DROP:
                with suppress(ConnectionError):  # The client may have left.
                    self.send(reply)

        def send(self, reply):
            text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text.encode())))
            for name, value in reply.headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with serving(Handler) as url:
        server.url = f"{url}/v1"
        try:
            yield server
        finally:
            server.closing.set()
