"""Serves the MCP server that the arguments start through fastmcp's proxy, on standard input and output."""

import asyncio
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main() -> None:
    # A client that is already connected is its quickest setting: no session is opened for a call.
    async with Client(StdioTransport(sys.argv[1], sys.argv[2:])) as upstream:
        await create_proxy(upstream).run_async(show_banner=False, log_level="ERROR")


asyncio.run(main())
