"""Connects the official client to a store, and reads its replies."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.session import ElicitationFnT
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent
from server import DOCENT, Store

TRANSPORTS = ["http", "stdio"]
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
PRODUCT = {"app": "shop", "object": "product", "id": "PROD-001"}
NEW_PRICE = PRODUCT | {"data": {"price": "35.99"}, "dryRun": False}

# Under unittest, asyncio would warn of each wait for a command.
logging.getLogger("asyncio").setLevel(logging.ERROR)


@asynccontextmanager
async def connect(
    store: Store, transport: str, mode: str, *options: str, elicit: ElicitationFnT | None = None
) -> AsyncIterator[Client]:
    """The options are those that a token and `docent mcp` both take."""
    if transport == "stdio":
        server = StdioServerParameters(command=DOCENT, args=["mcp", "--demo", *options, *store.options])
        async with Client(server, mode=mode, elicitation_callback=elicit) as client:
            yield client
    else:
        url, token = store.serve(), store.run("token", "create", *options)
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http,
            Client(
                streamable_http_client(f"{url}/mcp", http_client=http), mode=mode, elicitation_callback=elicit
            ) as client,
        ):
            yield client


def text(result: CallToolResult) -> str:
    content = result.content[0]
    assert isinstance(content, TextContent) and not result.is_error, content
    return content.text
