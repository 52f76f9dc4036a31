"""Starts Docent on a store of its own, for as long as a test runs."""

import subprocess
import tempfile
from pathlib import Path
from unittest import TestCase

ROOT = Path(__file__).parents[2]
DOCENT = str(ROOT / "target/debug/docent")


def store(test: TestCase) -> list[str]:
    return ["--data", test.enterContext(tempfile.TemporaryDirectory())]


def serve(test: TestCase, *apps: str) -> tuple[str, str]:
    """Gives the URL of a new server with the demo and those apps, and a token for it."""
    data = store(test)
    command = [DOCENT, "serve", "--demo", "--listen", "127.0.0.1:0", *data]
    server = test.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
    test.addCleanup(server.terminate)
    assert server.stdout
    url = server.stdout.readline().split()[-1]
    for app in apps:
        subprocess.check_output([DOCENT, "app", "install", ROOT / app, *data])
    return url, subprocess.check_output([DOCENT, "token", "create", *data], text=True).strip()
