"""Tools, bound to one provider."""

import asyncio
import functools
import itertools
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import from_json

from . import _native
from ._blocking import refuse_within_a_loop, run_to_end
from ._call import Call, Outcome
from ._context import Context, given
from ._json import dumps, well_formed, wire_text
from ._options import Provider, options_text, tools_text
from ._report import Finding, findings
from ._set import ToolSet, as_set
from ._stream import ReplyStream
from ._tool import Tool


@dataclass(frozen=True)
class Ending:
    """Why a turn ended."""

    kind: Literal["calls", "finished", "continue", "cut", "refused"]
    reason: str
    """The provider's own word."""
    description: str = field(repr=False)
    message: str | None = None
    """What the provider said of a refusal."""

    def __str__(self) -> str:
        return self.description


def bind(
    provider: Provider,
    tools: Iterable[Tool],
    *,
    strict: bool = False,
    strict_if: Callable[[Tool], object] | None = None,
    repair: bool = True,
    media: bool = True,
    concurrency: int = 32,
    tool_limit: int | None = None,
    skip_refused: bool = False,
    defer: Callable[[Tool], object] | None = None,
    local_search: bool = False,
) -> "Bound":
    """Rewrites each tool's schema to what the provider accepts. Do it once, and keep the result.

    The model loads the tools for which `defer` is true by a search: the provider's or, with `local_search`, ours.
    """
    listed = as_set(tools, always=defer is not None)
    deferring = {"defer": [tool.name for tool in listed if defer(tool)], "localSearch": local_search} if defer else {}
    options = options_text(
        listed,
        strict_if,
        strict=strict,
        repair=repair,
        media=media,
        toolLimit=tool_limit,
        skipRefused=skip_refused,
        **deferring,
    )
    if isinstance(listed, ToolSet):
        return Bound(_native.Bound.of_set(provider, options, listed._native), listed, concurrency)
    return Bound(_native.Bound(provider, options, tools_text(listed)), listed, concurrency)


class Bound:
    """What `bind` gives. A `reply` is an official SDK's object, a dict, or the text of the response's body."""

    def __init__(self, native: _native.Bound, tools: ToolSet | Sequence[Tool], concurrency: int) -> None:
        self._native = native
        self._tools = tools if isinstance(tools, ToolSet) else {tool.name: tool for tool in tools}
        self._concurrency = max(concurrency, 1)

    @property
    def declarations(self) -> list[Any]:
        """The request's list of tools. It is a new copy each time, so it is yours to change."""
        return _items(self._native.declarations())

    def declaration(self, tool: str) -> Any:
        """One tool's entry among the declarations, by the tool's own name, or None."""
        return json.loads(self._native.declaration(tool) or "null")

    @property
    def report(self) -> list[Finding]:
        """Every change and loss, by tool and path."""
        return findings(self._native.report())

    def tool_choice(
        self,
        choice: Literal["auto", "none", "required"] = "auto",
        *,
        tool: str | None = None,
        subset: Sequence[str] | None = None,
    ) -> Any:
        """The value that asks for a choice. `tool` requires that one, and `subset` limits `auto` or `required`."""
        if choice not in ("auto", "none", "required"):
            raise ValueError(f'the choice is "auto", "none" or "required"; to require a tool, pass `tool={choice!r}`')
        if [choice == "none", tool is not None, subset is not None].count(True) > 1:
            raise ValueError('give only one of "none", `tool` and `subset`')
        wanted: object = choice
        if tool is not None:
            wanted = {"tool": tool}
        elif subset is not None:
            wanted = {"requiredSubset" if choice == "required" else "subset": subset}
        return json.loads(self._native.tool_choice(dumps(wanted)))

    def stream(self, *, size_limit: int | None = None) -> ReplyStream:
        """Starts to read one streamed reply."""
        return ReplyStream(self._native.stream(size_limit))

    def ending(self, reply: object) -> Ending:
        """Why the turn ended. A turn that failed without a call is a `ResponseError`."""
        return Ending(**json.loads(self._native.ending(wire_text(reply))))

    def replay(self, reply: object) -> list[Any]:
        """The model's own turn, as the items to add to the conversation before the results."""
        return _items(self._native.replay(wire_text(reply)))

    def calls(self, reply: object) -> list[Call]:
        """The calls in a reply, decoded and not yet run. An unknown tool or bad arguments spoil only their own."""
        return [Call(call, self._tools) for call in self._native.calls(wire_text(reply))]

    def call(self, id: str | None, name: str, arguments: object) -> Call:
        """One call that another SDK has assembled, as the model sent it. `arguments` is JSON text or a dict."""
        return Call(self._native.call(id, well_formed(name), wire_text(arguments)), self._tools)

    def results(self, outcomes: Iterable[Outcome]) -> list[Any]:
        """The items that carry the results, in call order, to add to the conversation."""
        return _items(self._native.results([outcome._native for outcome in outcomes]))

    def answer(self, reply: object, context: Context | None = None) -> list[Any]:
        """Runs a reply's calls and gives their results. Sync tools run in turn, on this thread."""
        calls, context = self.calls(reply), given(context)
        if not any(call._is_async for call in calls):
            return self.results([call.run(context) for call in calls])
        refuse_within_a_loop("answer_async")
        outcomes = []
        for is_async, neighbours in itertools.groupby(calls, lambda call: call._is_async):
            if is_async:
                outcomes += run_to_end(functools.partial(self._run_together, list(neighbours), context))
            else:
                outcomes += [call.run(context) for call in neighbours]
        return self.results(outcomes)

    async def answer_async(self, reply: object, context: Context | None = None) -> list[Any]:
        """As `answer`, with the calls side by side. To cancel it cancels them, though a sync one runs to its end."""
        return self.results(await self._run_together(self.calls(reply), given(context)))

    async def _run_together(self, calls: Sequence[Call], context: Context) -> list[Outcome]:
        in_turn = any(call.definition is not None and call.definition._runs_alone for call in calls)
        slots = asyncio.Semaphore(1 if in_turn else self._concurrency)

        async def run(call: Call) -> Outcome:
            async with slots:
                return await call.run_async(context)

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(run(call)) for call in calls]
        return [task.result() for task in tasks]


def _items(text: str) -> list[Any]:
    items: list[Any] = from_json(text)
    return items
