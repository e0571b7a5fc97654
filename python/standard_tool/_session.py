"""Runs Python's handlers and layers when Rust's stages ask for them. The bridge's `session.rs` has the steps."""

import asyncio
import functools
import inspect
import itertools
import json
import threading
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native
from ._blocking import on_a_thread, on_the_callers_thread, run_to_end
from ._context import ApprovalRequest, CallId, Context
from ._errors import ToolError, redacted_cause, to_json, tool_error
from ._json import dumps, well_formed
from ._media import outcome_text, result_of
from ._tool import InHandler, arguments_text, is_async, written
from ._typed import write_result

Step: TypeAlias = dict[str, Any]
Start: TypeAlias = Callable[[_native.Session], str]

PAUSES: list[type[BaseException]] = []
"""The exceptions by which a framework pauses a run. Each adapter adds its own, and no layer can swallow one."""


@dataclass
class Invocation:
    """A call as a layer sees it. Change `arguments` or `context` before you pass it to `next`."""

    tool: str
    """The name that the tool had when the layer was added."""
    arguments: Any = field(repr=False)
    """Decoded, and not yet validated. They hold no secret pin."""
    meta: Mapping[str, Any] = field(repr=False)
    context: Context = field(repr=False)


class Session:
    """One call with its layers or, for a command, any number."""

    def __init__(self, functions: Mapping[int, Any], context: Context) -> None:
        self._functions = functions
        self._contexts = {0: context._approved(False)}
        self._numbers = itertools.count(1)
        self._last_error: ToolError | None = None
        self._pause: BaseException | None = None
        # An exception that was raised near a secret may hold it in any field or cause, so only Rust's copy goes on.
        self._has_secrets = False
        self.native = _native.Session(weakref.proxy(self))

    def wake(self) -> None:
        raise NotImplementedError

    def compute(self, function: int, context: int) -> str:
        try:
            with InHandler():
                return _outcome(self._functions[function](self._contexts[context]))
        except BaseException as error:
            return self._failure(error)

    def progress(self, report: str) -> None:
        self._contexts[0].report_progress(**json.loads(report))

    def result(self, outcome: Step) -> Any:
        """The result in an outcome, or its error, raised."""
        if isinstance(self._pause, Exception):
            raise ToolError(str(self._pause) or "the call was paused") from self._pause
        if self._pause is not None:
            raise self._pause
        if "error" not in outcome:
            return result_of(outcome)
        error, original = tool_error(outcome["error"]), self._last_error
        if original is None:
            cause = outcome["error"].get("cause")
            raise error from (Exception(cause) if cause else None)
        if self._has_secrets or "[hidden]" in dumps(outcome):
            raise error from redacted_cause(original, outcome["error"].get("cause") or error.message)
        if to_json(original) == to_json(error):
            raise original
        raise error from original.__cause__ or original

    def _context(self, step: Step) -> Context:
        self._has_secrets |= step.get("hasSecrets", False)
        context = self._contexts[step["context"]].with_values()
        if step["callId"] not in (None, str(context.get(CallId))):
            context = context.with_values(CallId(step["callId"]))
        context._on_progress = lambda report: self.native.progress(
            step["id"], report.done, report.total, report.message and well_formed(report.message)
        )
        return context

    def _failure(self, error: BaseException) -> str:
        cause = error.__cause__ if isinstance(error, ToolError) else error
        if isinstance(cause, tuple(PAUSES)) or not isinstance(error, Exception):
            self._pause = self._pause or cause
        self._last_error = error if isinstance(error, ToolError) else ToolError(str(error) or type(error).__name__)
        return f'{{"error":{to_json(self._last_error)}}}'

    def _request(self, step: Step) -> tuple[Any, ApprovalRequest]:
        context, tool = self._context(step), step["tool"]
        return context._on_approval, ApprovalRequest(tool["name"], step["arguments"], tool["meta"], context)


class _Layer:
    """One run of a layer. What it passes on unchanged stays in Rust, and so keeps its digits and metadata."""

    def __init__(self, session: Session, step: Step) -> None:
        self._session, self._id = session, step["id"]
        self._arguments, self._context = dumps(step["arguments"]), session._context(step)
        self._context_numbers: list[int] = []
        self._seen: dict[str, int] = {}
        self.call = Invocation(step["tool"]["name"], step["arguments"], step["tool"]["meta"], self._context)

    def begin(self, call: Invocation, task: int) -> str:
        session = self._session
        if session._pause is not None:
            raise session._pause
        if not isinstance(call, Invocation) or not isinstance(call.context, Context):
            raise TypeError("`next` takes the call, whose `context` must be a `Context`")
        arguments, context = arguments_text(call.arguments), None
        if call.context is not self._context:
            session._contexts[context := task] = call.context
        return session.native.next(self._id, task, None if arguments == self._arguments else arguments, context)

    def end(self, outcome: Step, task: int) -> Any:
        session = self._session
        session._contexts.pop(task, None)
        if session._pause is not None:
            raise session._pause
        try:
            result = session.result(outcome)
        except ToolError as error:
            self._seen[session._failure(error)] = task
            raise
        self._seen[outcome_text(result)] = task
        return result

    def reply(self, outcome: str) -> str:
        return f'{{"of":{self._seen[outcome]}}}' if outcome in self._seen else outcome


def _outcome(result: object) -> str:
    return outcome_text(written(result, functools.partial(write_result, None)))


class SyncSession(Session):
    """Takes each step on the caller's thread."""

    def __init__(self, functions: Mapping[int, Any], context: Context) -> None:
        super().__init__(functions, context)
        self._woken = threading.Event()
        self._done: dict[int, Step] = {}

    def wake(self) -> None:
        self._woken.set()

    def run(self, start: Start) -> Step:
        try:
            return self._until(0, start(self.native))
        finally:
            self.native.close()

    def _until(self, task: int, steps: str) -> Step:
        waiting = json.loads(steps)
        while True:
            while waiting:
                step = waiting.pop(0)
                if step["step"] == "done":
                    self._done[step["task"]] = step["outcome"]
                elif step["step"] != "cancel":
                    waiting += json.loads(self.native.reply(step["id"], self._take(step)))
            if task in self._done:
                return self._done.pop(task)
            self._woken.wait()
            self._woken.clear()
            waiting = json.loads(self.native.poll())

    def _take(self, step: Step) -> str:
        layer = _Layer(self, step) if step["step"] == "layer" else None
        try:
            if step["step"] == "handle":
                return outcome_text(self._functions[step["function"]]._handle(step["arguments"], self._context(step)))
            with InHandler():
                if layer is None:
                    ask, request = self._request(step)
                    answer = ask(request)
                    return dumps((run_to_end(lambda: answer) if inspect.isawaitable(answer) else answer) is True)
                outcome = _outcome(self._functions[step["function"]](layer.call, functools.partial(self._next, layer)))
        except BaseException as error:
            outcome = self._failure(error)
        return layer.reply(outcome) if layer else outcome

    def _next(self, layer: _Layer, call: Invocation) -> Any:
        task = next(self._numbers)
        return layer.end(self._until(task, layer.begin(call, task)), task)


class AsyncSession(Session):
    """Takes each step as a task of an event loop. Sync code gets a thread."""

    def __init__(self, functions: Mapping[int, Any], context: Context, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(functions, context)
        self._loop = loop
        self._done: dict[int, asyncio.Future[Step]] = {}
        self._running: dict[int, asyncio.Task[None]] = {}

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(lambda: self._dispatch(self.native.poll()))

    async def run(self, start: Start) -> Step:
        try:
            return await self._until(0, start(self.native))
        finally:
            await self.close()

    async def close(self) -> None:
        """Cancels what still runs, and lets it clean up."""
        self.native.close()
        for waiting in self._done.values():
            waiting.cancel()
        if running := [task for task in self._running.values() if task.cancelling() or task.cancel()]:
            await asyncio.wait(running, timeout=1)

    async def _until(self, task: int, steps: str) -> Step:
        done: asyncio.Future[Step] = self._loop.create_future()
        self._done[task] = done
        self._dispatch(steps)
        return await done

    def _dispatch(self, steps: str) -> None:
        for step in json.loads(steps):
            if step["step"] == "done":
                if (done := self._done.pop(step["task"], None)) and not done.done():
                    done.set_result(step["outcome"])
            elif step["step"] != "cancel":
                self._running[step["id"]] = self._loop.create_task(self._answer(step))
            elif running := self._running.get(step["id"]):
                running.cancel()

    async def _answer(self, step: Step) -> None:
        try:
            self._dispatch(self.native.reply(step["id"], await self._take(step)))
        finally:
            del self._running[step["id"]]

    async def _take(self, step: Step) -> str:
        layer = _Layer(self, step) if step["step"] == "layer" else None
        try:
            if step["step"] == "handle":
                tool = self._functions[step["function"]]
                return outcome_text(await tool._handle_async(step["arguments"], self._context(step)))
            with InHandler():
                if layer is None:
                    answer = await _awaited(*self._request(step), run_sync=on_the_callers_thread)
                    return dumps(answer is True)
                function = self._functions[step["function"]]
                rest = self._next if is_async(function) else self._next_from_a_thread
                outcome = _outcome(await _awaited(function, layer.call, functools.partial(rest, layer)))
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            outcome = self._failure(error)
        return layer.reply(outcome) if layer else outcome

    async def _next(self, layer: _Layer, call: Invocation) -> Any:
        task = next(self._numbers)
        steps = layer.begin(call, task)
        try:
            outcome = await self._until(task, steps)
        except asyncio.CancelledError:
            self._done.pop(task, None)
            self._dispatch(self.native.cancel(task))
            raise
        return layer.end(outcome, task)

    def _next_from_a_thread(self, layer: _Layer, call: Invocation) -> Any:
        async def outcome() -> Callable[[], Any]:
            # On the loop, `SystemExit` would end more than this call.
            try:
                result = await self._next(layer, call)
            except BaseException as error:
                return functools.partial(_throw, error)
            return lambda: result

        return asyncio.run_coroutine_threadsafe(outcome(), self._loop).result()()


class ServingSession(AsyncSession):
    """Its calls are independent, so one's pause or exception must not reach another."""

    def _failure(self, error: BaseException) -> str:
        outcome = super()._failure(error)
        self._pause = self._last_error = None
        return outcome


async def _awaited(function: Callable[..., Any], *arguments: object, run_sync: Callable[..., Any] = on_a_thread) -> Any:
    call = functools.partial(function, *arguments)
    result = call() if is_async(function) else await run_sync(call)
    return await result if inspect.isawaitable(result) else result


def _throw(error: BaseException) -> None:
    raise error
