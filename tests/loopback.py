"""An HTTP server on loopback, for tests.

with Loopback(lambda asked: Answer({"items": []})) as server:
    fetch(server.url + "/questions")
    assert server.asked[0].path == "/questions"
"""

import json
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Asked:
    method: str
    path: str  # still percent-encoded
    query: dict[str, list[str]]
    headers: Message
    body: bytes

    def param(self, name, default=None):
        return self.query.get(name, [default])[0]


@dataclass(frozen=True)
class Answer:
    body: object = b""  # bytes, text, a dict or list (sent as JSON), or a generator of bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        target = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, target.path, parse_qs(target.query), self.headers, sent)
        self.server.asked.append(asked)
        answer = self.server.respond(asked) or Answer("no such page", 404)
        body, headers = answer.body, dict(answer.headers)
        if isinstance(body, dict | list):
            body = json.dumps(body)
            headers.setdefault("Content-Type", "application/json")
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", str(len(body)))
            body = [body]
        with suppress(ConnectionError):  # clients may hang up
            self.send_response(answer.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    """`respond` turns an Asked into an Answer, or into None for a 404. It may be replaced."""

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.asked = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def in_turn(*answers):
    """A `respond` that gives these answers one by one, and the last from then on."""
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def closed_url():
    """The address of a loopback port on which nothing listens: the network, down."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{unused.getsockname()[1]}"
