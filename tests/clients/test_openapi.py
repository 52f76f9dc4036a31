"""Schemathesis finds no fault in the REST interface, going by /openapi.json."""

import json
import subprocess
import tempfile
import unittest

import httpx2
import schemathesis
from server import ROOT, Store


class OpenApi(unittest.TestCase):
    def test_schemathesis(self) -> None:
        store = Store(self)
        url, token = store.serve(), store.run("token", "create")
        for app in ["examples/crm", "tests/docent/lab.yaml"]:
            store.run("app", "install", str(ROOT / app))
        command = ["schemathesis", "--config-file", str(ROOT / "tests/clients/schemathesis.toml"), "run"]
        command += [f"{url}/openapi.json", "--header", f"Authorization: Bearer {token}", "-n", "15", "--seed", "1"]
        folder = self.enterContext(tempfile.TemporaryDirectory())
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"Tested: 1\d\d")

    def test_a_change_is_as_described_in_each_state(self) -> None:
        store = Store(self)
        url, token = store.serve(), store.run("token", "create", "--writes", "ask")
        headers = {"Authorization": f"Bearer {token}"}
        http = self.enterContext(httpx2.Client(base_url=url, headers=headers, trust_env=False))
        document = http.get("/openapi.json").json()
        operation = schemathesis.openapi.from_dict(document)["/api/v1/changes/{change}"]["GET"]
        change = http.patch("/api/v1/data/shop/product/PROD-001?dryRun", json={"price": "35.99"}).json()["change"]

        def check(status: str) -> None:
            reply = http.get(f"/api/v1/changes/{change}")
            operation.validate_response(reply)
            self.assertEqual(reply.json()["status"], status)
            self.assertLessEqual(set(reply.json()), set(document["components"]["schemas"]["Change"]["properties"]))

        check("preview")
        http.post(f"/api/v1/changes/{change}/commit")
        check("awaiting_approval")
        store.run("approve", change)
        check("committed")
        store.run("call", "undo_change", json.dumps({"change": change, "dryRun": False}))
        check("undone")
