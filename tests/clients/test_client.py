"""The official Python client changes a price over each transport, on the new revision and the old."""

import json
import re
import unittest

from connection import TRANSPORTS, VERSIONS, connect, text
from mcp import Client
from server import Store


class OfficialClient(unittest.IsolatedAsyncioTestCase):
    async def follow(self, client: Client, reply: str) -> str:
        call = re.search(r"(\w+) (\{.*\})$", reply, re.MULTILINE)
        assert call, reply
        return text(await client.call_tool(call[1], json.loads(call[2])))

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

    async def test_each_transport_and_revision(self) -> None:
        for transport in TRANSPORTS:
            for mode, version in VERSIONS.items():
                with self.subTest(transport=transport, version=version):
                    async with connect(Store(self), transport, mode) as client:
                        await self.change_a_price(client, version)
