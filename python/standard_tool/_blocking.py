"""Between sync and async code."""

import asyncio
import concurrent.futures
import contextvars
import functools
import os
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

_starting = threading.Lock()


def refuse_within_a_loop(instead: str) -> None:
    """To wait there would stop the very loop that the tool may need."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise RuntimeError(f"an async tool can't be waited for inside a running event loop; use `await {instead}(..)`")


@functools.cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="standard_tool", daemon=True).start()
    return loop


def shared_loop() -> asyncio.AbstractEventLoop:
    """One loop serves every sync caller, since a client such as `httpx.AsyncClient` works on one loop only."""
    with _starting:
        return _loop_of(os.getpid())


def run_to_end(start: Callable[[], Awaitable[T]]) -> T:
    """Runs on the shared loop. Ctrl-C cancels the work, and waits for it to clean up."""
    refuse_within_a_loop("execute_async")
    loop, result, tasks = shared_loop(), concurrent.futures.Future[T](), []

    async def main() -> None:
        try:
            result.set_result(await start())
        except BaseException as error:
            # `SystemExit` would otherwise end the loop.
            result.set_exception(error)

    loop.call_soon_threadsafe(lambda: tasks.append(loop.create_task(main())))
    try:
        return result.result()
    finally:
        if not result.done():
            # The second hop lets the task start first.
            loop.call_soon_threadsafe(loop.call_soon, lambda: tasks[0].cancel())
            result.exception()


async def on_a_thread(call: Callable[[], T]) -> T:
    """A thread of its own: layers that wait for their handlers could use up a pool."""
    result, variables = concurrent.futures.Future[T](), contextvars.copy_context()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(variables.run(call))
            except StopIteration:
                # An asyncio future can't hold this exception, and would be waited for without end.
                result.set_exception(RuntimeError("StopIteration"))
            except BaseException as error:
                result.set_exception(error)

    threading.Thread(target=run).start()
    return await asyncio.wrap_future(result)
