"""Async tools, for a caller that is not async."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


def refuse_within_a_loop(instead: str) -> None:
    """To wait there would stop the very loop that the tool needs."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise RuntimeError(f"an async tool can't be waited for inside a running event loop; use `await {instead}(..)`")


def run_to_end(start: Callable[[], Awaitable[T]]) -> T:
    """Runs on a loop of its own, which Ctrl-C cancels. The thread's own loop, if it has one, is left as it is."""

    async def main() -> T:
        return await start()

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(main())
