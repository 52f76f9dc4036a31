"""The official Python client, given only the URL, comes to act for a person."""

import asyncio
import unittest
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from connection import NEW_PRICE, PRODUCT, VERSIONS, text
from mcp import Client
from mcp.client.oauth import AuthorizationFailedError, BrowserAuth, OAuthError
from mcp.client.streamable_http import streamable_http_client
from person import Person
from server import Store
from tls import Authority


class OAuth(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        self.store, self.authority = Store(self), Authority(self)
        self.person = Person(self.store, await self.enterAsyncContext(self.http()))

    def http(self, auth: httpx2.Auth | None = None) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(auth=auth, verify=self.authority.trust, trust_env=False)

    def auth(self, described_at: str | None = None, decision: str = "allow", **choices: str) -> BrowserAuth:
        return BrowserAuth(
            "Registered client",
            client_metadata_url=described_at,
            http_client_factory=self.http,
            open_url=lambda url: self.person.choose(url, decision=decision, **choices),
        )

    @asynccontextmanager
    async def connect(self, url: str, auth: BrowserAuth, mode: str = "auto") -> AsyncIterator[Client]:
        async with (
            asyncio.timeout(30),
            self.http(auth) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            yield client

    async def save_and_outlast_the_token(self, url: str) -> None:
        async with self.connect(url, self.auth(writes="auto")) as client:
            self.assertRegex(text(await client.call_tool("update_record", NEW_PRICE)), r"^Saved")
            await asyncio.sleep(2.1)
            self.assertIn("35.99", text(await client.call_tool("get_record", PRODUCT)))
        self.assertEqual(len(self.person.pages), 1, "the person is asked only once")

    async def test_it_registers_and_refreshes(self) -> None:
        await self.save_and_outlast_the_token(self.store.serve("--access-time", "2s"))
        self.assertIn("Registered client", self.store.run("token", "list"))

    async def test_behind_a_tls_proxy(self) -> None:
        url = await self.authority.proxy(lambda url: self.store.serve("--public-url", url, "--access-time", "2s"))
        await self.save_and_outlast_the_token(url)
        cookies = [(cookie.name, cookie.secure) for cookie in self.person.http.cookies.jar]
        self.assertEqual(cookies, [("__Host-docent_session", True)])

    async def test_the_chosen_policy_holds(self) -> None:
        url = self.store.serve()
        for mode in VERSIONS:
            async with self.connect(url, self.auth(writes="read"), mode) as client:
                self.assertTrue((await client.call_tool("update_record", NEW_PRICE)).is_error)
            async with self.connect(url, self.auth(writes="ask"), mode) as client:
                self.assertIn(f"{url}/approvals/", text(await client.call_tool("update_record", NEW_PRICE)))
                self.assertIn("29.99", text(await client.call_tool("get_record", PRODUCT)))

    async def test_the_person_says_no(self) -> None:
        with self.assertRaisesRegex(AuthorizationFailedError, "access_denied"):
            await self.auth(decision="deny").for_server(f"{self.store.serve()}/mcp").authorize()
        self.assertNotIn("Registered client", self.store.run("token", "list"))

    async def test_a_client_that_is_described_at_its_id(self) -> None:
        url = self.store.serve("--allow-client-host", "127.0.0.1", SSL_CERT_FILE=self.authority.file)
        description = {"client_name": "Described client", "redirect_uris": ["http://127.0.0.1/cimd/callback"]}
        described_at = await self.authority.publish(lambda own: description | {"client_id": own})
        async with self.connect(url, self.auth(described_at)) as client:
            self.assertRegex(text(await client.call_tool("update_record", NEW_PRICE)), r"^Saved")
        self.assertIn("described by 127.0.0.1", self.person.pages[0].text)
        self.assertIn("Described client", self.store.run("token", "list"))

    async def test_a_description_at_a_private_address_is_not_fetched(self) -> None:
        url = self.store.serve(SSL_CERT_FILE=self.authority.file)
        fetched: list[str] = []
        with self.assertRaises(OAuthError):
            await self.auth(await self.authority.publish(fetched.append)).for_server(f"{url}/mcp").authorize()
        self.assertEqual(self.person.pages[0].status_code, 403)
        self.assertIn("--allow-client-host", self.person.pages[0].text)
        self.assertEqual(fetched, [])
