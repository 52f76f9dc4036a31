"""Moves requests and replies over sockets, and injects the faults that tests ask for."""

import threading
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import control, router
from .wire import Reply, Request, servlet_error
from .world import World


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.world = World()
        self.lock = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass

    def serve(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.read_body())
        with self.server.lock:
            reply, fault = answer(self.server.world, request)
        if fault == "hang":
            self.rfile.read()  # Returns when the client gives up.
        if reply is None:
            self.close_connection = True
            return
        body = reply.body.encode()
        lines = [f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}", f"Content-Length: {len(body)}"]
        lines += [f"{name}: {value}" for name, value in reply.headers.items()]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + (b"" if self.command == "HEAD" else body))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().split(b";")[0], 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body


def answer(world: World, request: Request) -> tuple[Reply | None, str]:
    """Returns the reply, if one is to be sent, and the fault that applied."""
    if request.path.startswith("/_standin/"):
        return control.serve(world, request), ""
    fault = control.take_fault(world, request)
    kind = fault.get("then", "")
    reply: Reply | None = None
    if kind in ("", "lose_reply"):
        try:
            reply = router.serve(world, request)
        except Exception as error:  # noqa: BLE001 - a test should see the crash, not a closed connection
            traceback.print_exc()
            reply = servlet_error(request, 500, f"The stand-in crashed: {error!r}")
    elif kind not in ("drop", "hang"):
        reply = control.fault_reply(request, fault)
    world.log.append(
        {
            "method": request.method,
            "path": request.path,
            "query": request.query,
            "body": request.text,
            "user": request.user,
            "status": reply.status if reply else None,
            "fault": kind or None,
        }
    )
    return (None if kind == "lose_reply" else reply), kind
