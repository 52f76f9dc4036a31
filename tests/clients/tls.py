"""TLS servers on loopback, under an authority that lasts as long as a test."""

import asyncio
import json
import ssl
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from unittest import TestCase
from urllib.parse import urlsplit

import trustme


class Authority:
    def __init__(self, test: TestCase) -> None:
        self.test, authority = test, trustme.CA()
        self.file = test.enterContext(authority.cert_pem.tempfile())
        self.trust = ssl.create_default_context(cafile=self.file)
        self.identity = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(self.identity)

    async def listen(self, handle: Callable[[StreamReader, StreamWriter], Awaitable[None]]) -> str:
        server = await asyncio.start_server(handle, "127.0.0.1", 0, ssl=self.identity)
        self.test.addCleanup(server.close)
        return f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async def proxy(self, start: Callable[[str], str]) -> str:
        """`start` is given the proxy's URL, and gives that of the server behind it."""

        async def forward(reader: StreamReader, writer: StreamWriter) -> None:
            answers, requests = await asyncio.open_connection(behind.hostname, behind.port)
            # A connection that is still open when the test ends is cancelled.
            with suppress(asyncio.CancelledError):
                await asyncio.gather(copy(reader, requests), copy(answers, writer))

        url = await self.listen(forward)
        behind = urlsplit(start(url))
        return url

    async def publish(self, document: Callable[[str], object]) -> str:
        """`document` is given its own URL."""

        async def answer(reader: StreamReader, writer: StreamWriter) -> None:
            with closing(writer):
                await reader.readuntil(b"\r\n\r\n")
                body = json.dumps(document(url))
                head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
                writer.write(f"{head}\r\n\r\n{body}".encode())

        url = f"{await self.listen(answer)}/client.json"
        return url


async def copy(reader: StreamReader, writer: StreamWriter) -> None:
    with closing(writer), suppress(ConnectionError):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
