"""Serves on a free loopback port until standard input closes."""

import sys
import threading

from .server import Server

server = Server()
threading.Thread(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_port}", flush=True)
sys.stdin.buffer.read()
