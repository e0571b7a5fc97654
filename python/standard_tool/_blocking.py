"""Between sync and async code."""

import asyncio
import concurrent.futures
import contextvars
import functools
import os
import queue
import threading
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")

_Job = Callable[[], None]

_starting = threading.Lock()
# Within `run_to_end`: what it waits for, and the jobs that its thread does meanwhile.
_waiter: contextvars.ContextVar[tuple[concurrent.futures.Future[Any], queue.SimpleQueue[_Job | None]]]
_waiter = contextvars.ContextVar("waiter")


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
    jobs = queue.SimpleQueue[_Job | None]()
    result.add_done_callback(lambda _: jobs.put(None))

    async def main() -> None:
        _waiter.set((result, jobs))
        try:
            result.set_result(await start())
        except BaseException as error:
            # `SystemExit` would otherwise end the loop.
            result.set_exception(error)

    loop.call_soon_threadsafe(lambda: tasks.append(loop.create_task(main())))
    try:
        while job := jobs.get():
            job()
        return result.result()
    finally:
        if not result.done():
            # The second hop lets the task start first.
            loop.call_soon_threadsafe(loop.call_soon, lambda: tasks[0].cancel())
            result.exception()


async def on_a_thread(call: Callable[[], T]) -> T:
    """A thread of its own: layers that wait for their handlers could use up a pool."""
    # A daemon, as the shared loop's thread is, would be cut off halfway when the program ends.
    return await _by(lambda job: threading.Thread(target=job, daemon=False).start(), call)


async def on_the_callers_thread(call: Callable[[], T]) -> T:
    """For a prompt: Ctrl-C ends `input()` on the main thread alone. An async caller has no thread to spare."""
    waiter = _waiter.get(None)
    return await (on_a_thread(call) if waiter is None or waiter[0].done() else _by(waiter[1].put, call))


async def _by(start: Callable[[_Job], None], call: Callable[[], T]) -> T:
    result, variables = concurrent.futures.Future[T](), contextvars.copy_context()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(variables.run(call))
            except StopIteration:
                # An asyncio future can't hold this exception, and would be waited for without end.
                result.set_exception(RuntimeError("StopIteration"))
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
                    raise
                result.set_exception(error)

    start(run)
    return await asyncio.wrap_future(result)
