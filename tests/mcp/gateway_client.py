"""The official Python client uses four real servers: gateway_client.py MODE FOLDER PROGRAM ARGUMENT.."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def wait_for_servers(client: Client) -> None:
    """On a busy machine a server may join late."""
    for _ in range(600):
        servers = {tool.name.split("_")[0] for tool in (await client.list_tools()).tools}
        if servers == {"files", "everything", "shop", "library"}:
            return
        await asyncio.sleep(0.1)
    raise AssertionError(servers)


async def check(mode: str, folder: str, server: StdioServerParameters) -> None:
    async with Client(server, mode=mode) as client:
        print(client.protocol_version)
        await wait_for_servers(client)

        # Strict mode has a model send null for each field that it leaves out.
        note = await client.call_tool(
            "files_read_text_file", {"path": f"{folder}/note.txt", "head": None, "tail": None}
        )
        assert note.structured_content == {"content": "Buy milk."}, note
        image = await client.call_tool("everything_get-tiny-image", {})
        assert [block.type for block in image.content] == ["text", "image", "text"], image
        assert (await client.call_tool("shop_get_order", {"id": 1003})).structured_content["id"] == 1003
        book = await client.call_tool("library_get_book", {"id": 7, "lang": None})
        assert book.structured_content == {"url": "/v1/main/books/7", "key": "s3cret"}, book
        assert (await client.call_tool("shop_get_order", {"id": 1003, "stray": 1})).is_error


def main() -> None:
    mode, folder, program, *arguments = sys.argv[1:]
    asyncio.run(check(mode, folder, StdioServerParameters(command=program, args=arguments)))


if __name__ == "__main__":
    main()
