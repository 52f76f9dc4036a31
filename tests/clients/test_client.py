"""The official Python client changes a price over each transport, on the new revision and the old."""

import json
import re
import unittest

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from server import DOCENT, serve, store

VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


class OfficialClient(unittest.IsolatedAsyncioTestCase):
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
            server = StdioServerParameters(command=DOCENT, args=["mcp", "--demo", *store(self)])
            async with Client(server, mode=mode) as client:
                await self.change_a_price(client, version)

    async def test_http(self) -> None:
        for mode, version in VERSIONS.items():
            url, token = serve(self)
            async with (
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
                Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
            ):
                await self.change_a_price(client, version)
