"""Starts Docent on a store of its own, for as long as a test runs."""

import os
import subprocess
import tempfile
from pathlib import Path
from unittest import TestCase

ROOT = Path(__file__).parents[2]
DOCENT = str(ROOT / "target/debug/docent")


class Store:
    def __init__(self, test: TestCase) -> None:
        self.test = test
        self.options = ["--data", test.enterContext(tempfile.TemporaryDirectory())]

    def run(self, *command: str) -> str:
        return subprocess.check_output([DOCENT, *command, *self.options], stderr=subprocess.DEVNULL, text=True).strip()

    def serve(self, *options: str, **environment: str) -> str:
        """Gives the URL of a new server with the demo."""
        command = [DOCENT, "serve", "--demo", "--listen", "127.0.0.1:0", *options, *self.options]
        server = subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.test.enterContext(server)
        self.test.addCleanup(server.terminate)
        assert server.stdout
        return server.stdout.readline().split()[-1]
