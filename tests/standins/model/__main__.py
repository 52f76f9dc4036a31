"""The server, and its script."""

import contextlib
import itertools
import json
import re
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import protocols
from .protocols import Json

KEY = "standin-key"
DIMENSIONS = 256
script: list[Json] = []
requests: list[Json] = []
synonyms: dict[str, str] = {}
serials = itertools.count()


def embedding(text: str) -> list[float]:
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(synonyms.get(word, word).encode()) % DIMENSIONS] += 1
    return vector


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        """Says nothing."""

    def start(self, status: int, kind: str, headers: Json) -> None:
        self.send_response(status)
        for name, value in (headers | {"content-type": kind}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def reply(self, body: object, status: int = 200, headers: Json | None = None) -> None:
        self.start(status, "application/json", headers or {})
        self.wfile.write(json.dumps(body).encode())

    def refuse(self, status: int, message: str, turn: Json) -> None:
        self.reply(
            {"type": "error", "error": {"message": message, "code": turn.get("code")}}, status, turn.get("headers")
        )

    def do_GET(self) -> None:
        self.reply([requests.pop(0) for _ in range(len(requests))])

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["content-length"])).decode()
        body, key = json.loads(sent), self.headers["x-api-key"] or self.headers["authorization"] or ""
        if self.path == "/_standin/script":
            script[:] = body
            return self.reply({})
        if self.path == "/_standin/synonyms":
            synonyms.update(body)
            return self.reply({})
        body["_path"] = self.path
        requests.append(body)
        if self.path not in ("/v1/messages", "/v1/chat/completions", "/v1/embeddings"):
            return self.refuse(404, "Unknown path", {})
        if key != (KEY if self.path == "/v1/messages" else f"Bearer {KEY}"):
            return self.refuse(401, f"Incorrect API key provided: {key}", {})
        if self.path == "/v1/embeddings":
            data = [{"index": index, "embedding": embedding(text)} for index, text in enumerate(body["input"])]
            return self.reply({"data": data[::-1]})
        return self.answer(body, re.findall(r"chg_\d+", sent))

    def answer(self, body: Json, changes: list[str]) -> None:
        is_anthropic = self.path == "/v1/messages"
        try:
            protocols.require(not is_anthropic or self.headers["anthropic-version"], "anthropic-version is required")
            (protocols.check_anthropic if is_anthropic else protocols.check_openai)(body)
            protocols.require(script, "the script has ended")
        except ValueError as error:
            return self.refuse(400, str(error), {})
        turn = json.loads(json.dumps(script.pop(0)).replace("$change", changes[-1] if changes else ""))
        if "status" in turn:
            return self.refuse(turn["status"], "Scripted failure", turn)
        events = list((protocols.anthropic_events if is_anthropic else protocols.openai_events)(turn, next(serials)))
        if "break" in turn:
            events[len(events) // 2 + 1 :] = []
        if turn.get("break") == "error":
            events.append(protocols.event("error", error={"type": "overloaded_error", "message": "Overloaded"}))
        self.start(200, "text/event-stream", {})
        # A client that is cancelled hangs up.
        with contextlib.suppress(ConnectionError):
            for event in events:
                self.wfile.write(event.encode())
            if turn.get("break") == "hang":
                self.rfile.read(1)
        if turn.get("break") == "hang":
            requests.append({"_abandoned": True})
        return None


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_port}", flush=True)
sys.stdin.read()
