"""Serves on a free loopback port until standard input closes."""

import argparse
import sys
import threading
from pathlib import Path

from .server import Server
from .world import World


def main() -> None:
    parser = argparse.ArgumentParser(prog="idempiere", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of CSV files")
    folder = parser.parse_args().data
    if not (folder / "_columns.csv").is_file():
        parser.error(f"{folder} has no _columns.csv")
    server = Server(World(folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    sys.stdin.buffer.read()


if __name__ == "__main__":
    main()
