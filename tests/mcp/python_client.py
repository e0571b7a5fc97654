"""The official Python client lists and calls `orders serve`: python_client.py MODE (URL | PROGRAM ARGUMENT..)."""

import asyncio
import sys

from mcp import Client, MCPError, StdioServerParameters


async def check(mode: str, server: str | StdioServerParameters) -> None:
    async with Client(server, mode=mode) as client:
        print(client.protocol_version)
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["search_orders", "get_order", "cancel_order"], list(tools)
        assert tools["get_order"].annotations.read_only_hint
        assert tools["cancel_order"].annotations.destructive_hint

        # The client holds each result to the output schema that it was shown.
        found = (await client.call_tool("search_orders", {"status": "pending", "limit": 1})).structured_content
        [order] = found["result"] if mode == "legacy" else found
        assert (await client.call_tool("get_order", {"id": order["id"]})).structured_content == order
        cancelled = await client.call_tool("cancel_order", {"id": order["id"]})
        assert cancelled.structured_content["status"] == "cancelled", cancelled

        invalid = await client.call_tool("search_orders", {"status": "lost"})
        assert invalid.is_error and "status: " in invalid.content[0].text, invalid
        assert (await client.call_tool("get_order", {"id": 999_999})).is_error
        try:
            await client.call_tool("no_such_tool", {})
        except MCPError as error:
            assert error.code == -32602, error
        else:
            raise AssertionError("an unknown tool must be a protocol error")


def main() -> None:
    mode, target, *arguments = sys.argv[1:]
    server = StdioServerParameters(command=target, args=arguments) if arguments else target
    asyncio.run(check(mode, server))


if __name__ == "__main__":
    main()
