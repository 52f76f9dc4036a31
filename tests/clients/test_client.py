"""The official Python client changes a price over each transport, on the new revision and the old."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

DOCENT = str(Path(__file__).parents[2] / "target/debug/docent")
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


class OfficialClient(unittest.IsolatedAsyncioTestCase):
    def store(self) -> list[str]:
        return ["--data", self.enterContext(tempfile.TemporaryDirectory())]

    async def follow(self, client: Client, reply: str) -> str:
        call = re.search(r"(\w+) (\{.*\})$", reply, re.MULTILINE)
        assert call, reply
        result = await client.call_tool(call[1], json.loads(call[2]))
        content = result.content[0]
        assert isinstance(content, TextContent) and not result.is_error, content
        return content.text

    async def change_a_price(self, client: Client, version: str) -> None:
        self.assertEqual(client.protocol_version, version)
        self.assertIn("browse_screens", client.instructions or "")
        self.assertEqual((await client.list_tools()).tools[0].name, "browse_screens")
        found = await self.follow(client, 'browse_screens {"query": "change a price"}')
        preview = await self.follow(client, found.replace("29.99", "35.99"))
        self.assertRegex(await self.follow(client, preview), r"Saved.*\n.*29.99 → 35.99")
        self.assertTrue((await client.call_tool("get_record", {})).is_error)
        self.assertIn("Operating an app", str(await client.read_resource("docent://docs/guide")))
        self.assertIn("Operating an app", str(await client.get_prompt("guide")))

    async def test_stdio(self) -> None:
        for mode, version in VERSIONS.items():
            server = StdioServerParameters(command=DOCENT, args=["mcp", "--demo", *self.store()])
            async with Client(server, mode=mode) as client:
                await self.change_a_price(client, version)

    def serve(self) -> tuple[str, str]:
        """Gives a new server's URL and a token for it."""
        store = self.store()
        command = [DOCENT, "serve", "--demo", "--listen", "127.0.0.1:0", *store]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        assert server.stdout
        url = server.stdout.readline().split()[-1] + "/mcp"
        return url, subprocess.check_output([DOCENT, "token", "create", *store], text=True).strip()

    async def test_http(self) -> None:
        for mode, version in VERSIONS.items():
            url, token = self.serve()
            async with (
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
                Client(streamable_http_client(url, http_client=http), mode=mode) as client,
            ):
                await self.change_a_price(client, version)
