"""Schemathesis finds no fault in the REST interface, going by /openapi.json."""

import subprocess
import tempfile
import unittest

from server import ROOT, serve


class OpenApi(unittest.TestCase):
    def test_schemathesis(self) -> None:
        url, token = serve(self, "examples/crm", "tests/docent/lab.yaml")
        command = ["schemathesis", "--config-file", str(ROOT / "tests/clients/schemathesis.toml"), "run"]
        command += [f"{url}/openapi.json", "--header", f"Authorization: Bearer {token}", "-n", "15", "--seed", "1"]
        folder = self.enterContext(tempfile.TemporaryDirectory())
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"Tested: 1\d\d")
