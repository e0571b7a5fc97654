"""The tools that the tests of commands, sources and servers share."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from standard_tool import Progress, ToolSet, tool


@tool(meta={"read_only": True})
def find(order: int, tenant: str) -> dict[str, int | str]:
    """Finds an order."""
    print("a stray line")
    return {"order": order, "tenant": tenant}


@tool(needs_approval=True)
def refund(order: int) -> str:
    """Refunds an order."""
    return f"refunded {order}"


@tool
async def count() -> AsyncIterator[Progress | int]:
    """Counts the stock."""
    yield Progress(1, 2, "half")
    yield 7


@tool
async def hang(mark: str) -> None:
    """Waits until it is cancelled."""
    write = Path(mark).write_text
    write(str(os.getpid()))
    try:
        await asyncio.Event().wait()
    finally:
        write("cancelled")


@tool
def leave() -> None:
    """Tries to end the process."""
    sys.exit(9)


tools = ToolSet([find, refund, count, hang, leave]).pin("tenant", "acme")

if __name__ == "__main__":
    tools.main()
