"""The official Python client leads a person to a change that waits, over each transport."""

import asyncio
import re
import unittest
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

import httpx2
from connection import NEW_PRICE, PRODUCT, TRANSPORTS, connect, text
from mcp import Client
from mcp.types import ElicitRequestParams, ElicitRequestURLParams, ElicitResult
from person import Person
from server import Store


class Elicitation(unittest.IsolatedAsyncioTestCase):
    @asynccontextmanager
    async def connect(self, transport: str, mode: str, action: Literal["accept", "decline"]) -> AsyncIterator[Client]:
        async def elicit(context: object, params: ElicitRequestParams) -> ElicitResult:
            assert isinstance(params, ElicitRequestURLParams)
            self.offered.put_nowait(params.url)
            return ElicitResult(action=action)

        store, self.offered = Store(self), asyncio.Queue[str]()
        with self.subTest(transport=transport):
            async with (
                asyncio.timeout(20),
                httpx2.AsyncClient(trust_env=False) as http,
                connect(store, transport, mode, "--writes", "ask", elicit=elicit) as client,
            ):
                self.person = Person(store, http)
                yield client

    async def decide_during_the_call(self, client: Client, decision: str) -> str:
        call = asyncio.create_task(client.call_tool("update_record", NEW_PRICE))
        link = await self.offered.get()
        await asyncio.sleep(0.2)
        self.assertFalse(call.done(), "the call waits for the decision")
        await self.person.choose(link, decision=decision)
        return text(await call)

    async def approve_after_the_call(self, client: Client) -> str:
        reply = text(await client.call_tool("update_record", NEW_PRICE))
        link = re.search(r"^Not saved: (\w+) waits.* (http\S+)$", reply, re.MULTILINE)
        assert link, reply
        self.assertIn("29.99", text(await client.call_tool("get_record", PRODUCT)))
        await self.person.choose(link[2], decision="approve")
        self.assertIn("approved by owner", text(await client.call_tool("get_change", {"change": link[1]})))
        return link[2]

    async def test_once_the_link_is_opened_the_call_gives_the_decision(self) -> None:
        for transport in TRANSPORTS:
            async with self.connect(transport, "auto", "accept") as client:
                self.assertRegex(await self.decide_during_the_call(client, "reject"), r"^Not saved: a person rejected")
                self.assertRegex(await self.decide_during_the_call(client, "approve"), r"^Saved.*\n.*29.99 → 35.99")
                self.assertIn("35.99", text(await client.call_tool("get_record", PRODUCT)))

    async def test_a_link_that_is_declined_is_still_in_the_reply(self) -> None:
        for transport in TRANSPORTS:
            async with self.connect(transport, "auto", "decline") as client:
                self.assertEqual(await self.approve_after_the_call(client), self.offered.get_nowait())

    async def test_the_old_revision_has_the_link_in_the_reply_alone(self) -> None:
        for transport in TRANSPORTS:
            async with self.connect(transport, "legacy", "accept") as client:
                await self.approve_after_the_call(client)
                self.assertTrue(self.offered.empty())
