"""HTTP, the request log, and the faults that tests ask for."""

import select
import socket
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, unquote

from .app import answer
from .call import Call
from .processes import finish_due_jobs
from .wire import ApiError, Reply, decode
from .world import Fault, World


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, world: World) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.world = world

    def server_bind(self) -> None:
        # HTTPServer would look up the host's name, which can take seconds.
        TCPServer.server_bind(self)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request: socket.socket | tuple[bytes, socket.socket], client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, self.server_address)


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def serve(self) -> None:
        world = self.server.world
        path, _, query = self.path.partition("?")
        options = dict(parse_qsl(query, keep_blank_values=True))
        call = Call(world, self.command, path, options, decode(self._body()), self.headers.get("Authorization", ""))
        with world.lock:
            finish_due_jobs(world)
            if path.startswith("/_standin/"):
                fault, reply = None, answer(call)
            else:
                fault = _take_fault(call)
                reply = _suffer(call, fault) if fault else answer(call)
                world.log.append(
                    {"method": call.method, "path": unquote(path), "query": options, "body": call.body}
                    | {"user": call.session.name or None, "status": reply.status, "fault": fault and fault.then}
                )
            # Encoded under the lock, because a reply can hold live rows.
            message = _message(reply) if reply.status else b""
        if fault and fault.then == "hang":
            select.select([self.connection], [], [], fault.seconds)
        if fault and fault.then in ("hang", "drop", "lose_reply"):
            self.close_connection = True
        else:
            self.wfile.write(message)

    do_GET = do_POST = do_PUT = do_DELETE = do_PATCH = serve

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body


def _take_fault(call: Call) -> Fault | None:
    request = f"{call.method} {unquote(call.path)}".lower()
    for fault in call.world.faults:
        if fault.times > 0 and request.startswith(fault.match.lower()):
            fault.times -= 1
            return fault
    return None


def _suffer(call: Call, fault: Fault) -> Reply:
    """A status of 0 stands for no answer."""
    if fault.then == "lose_reply":
        return answer(call)
    if fault.then == "busy":
        return ApiError(409, "Process is already running", call.path.rpartition("/")[2]).reply()
    if fault.then == "html":
        return Reply(b"<html><body><h1>502 Bad Gateway</h1></body></html>", 502, "text/html")
    headers = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
    return Reply(None, int(fault.then) if fault.then.isdigit() else 0, headers=headers)


def _message(reply: Reply) -> bytes:
    payload = reply.payload()
    headers = {"Content-Length": str(len(payload))} | ({"Content-Type": reply.content_type} if payload else {})
    lines = [f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}"]
    lines += [f"{name}: {value}" for name, value in (headers | reply.headers).items()]
    return "\r\n".join([*lines, "", ""]).encode() + payload
