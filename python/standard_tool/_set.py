"""A set of tools. Its settings are Rust's, and so are the stages that apply them."""

import asyncio
import functools
import itertools
import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, NoReturn, TypeAlias

from pydantic_core import to_jsonable_python

from . import _native
from ._blocking import refuse_within_a_loop, run_to_end
from ._context import Context, given
from ._errors import ToolError
from ._json import dumps, well_formed
from ._session import AsyncSession, Invocation, Session, Start, Step, SyncSession
from ._tool import Tool, arguments_text, distinct, is_async, leaving

Next: TypeAlias = Callable[[Invocation], Any]
"""The rest of a call, which a layer runs. In an async layer, await it."""

Predicate: TypeAlias = Callable[[Tool], object]

_numbers = itertools.count()


class ToolSet:
    """Tools with distinct names. Each method gives a new set, and the order of the methods matters only among layers.

    >>> tools = ToolSet([refund, search]).pin("tenant", "acme").around(audit).output_limit(20_000)
    """

    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._native = _native.Set()
        self._functions: dict[int, Any] = {}
        self._async_names: set[str] = set()
        # An async layer and a timeout need an event loop, whatever the handler is.
        self._needs_loop = False
        if isinstance(tools, ToolSet):
            vars(self).update(vars(tools._with(tools._native)))
            return
        for tool in distinct(tools):
            if isinstance(tool, StagedTool):
                self._native.push_from(tool._set._native, tool.name)
                self._adopt(tool._set)
            else:
                self._functions[number := next(_numbers)] = tool
                self._native.push(_entry(tool, number))
            if tool._is_async:
                self._async_names.add(tool.name)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._listed.values())

    def __len__(self) -> int:
        return len(self._listed)

    def __contains__(self, name: object) -> bool:
        return (name.name if isinstance(name, Tool) else name) in self._listed

    def __getitem__(self, name: str) -> Tool:
        """The tool of this name, with the set's settings."""
        return self._listed[name]

    def __repr__(self) -> str:
        return f"<ToolSet {', '.join(self._listed)}>"

    def merge(self, other: Iterable[Tool]) -> "ToolSet":
        """The tools of both, each with its own settings. A name that both have is a `ValueError`."""
        return ToolSet([*self, *other])

    def filter(self, keep: Predicate) -> "ToolSet":
        """The tools for which `keep` is true."""
        return self._change(filter=self._names(keep))

    def prefixed(self, prefix: str) -> "ToolSet":
        """Puts the prefix before each name."""
        changed = self._change(prefixed=prefix)
        changed._async_names = {prefix + name for name in self._async_names}
        return changed

    def pin(self, name: str, value: object) -> "ToolSet":
        """Takes a field out of each schema that has it, and fills in this value on every call."""
        return self._change(pin=[name, to_jsonable_python(value)])

    def pin_secret(self, name: str, value: object) -> "ToolSet":
        """As `pin`. Layers never see the value, and it is redacted in results, errors and progress."""
        reveal = getattr(value, "get_secret_value", lambda: value)
        return self._change(pinSecret=[name, to_jsonable_python(reveal())])

    def pin_with(self, name: str, compute: Callable[[Context], object]) -> "ToolSet":
        """As `pin`, with a value that is computed from each call's context."""
        if is_async(compute):
            raise TypeError("a pin's function can't be async; look the value up first, and put it in the `Context`")
        changed = self._change(pinWith=[name, number := next(_numbers)])
        changed._functions[number] = compute
        return changed

    def restrict(self, name: str, values: Iterable[object]) -> "ToolSet":
        """Allows a field only these values."""
        if isinstance(values, str):
            raise TypeError("`restrict` takes a list of values; to allow only one, use `pin`")
        return self._change(restrict=[name, to_jsonable_python(list(values))])

    def closed(self) -> "ToolSet":
        """Refuses undeclared fields at every depth, and says so in the schemas."""
        return self._change(closed=None)

    def open(self) -> "ToolSet":
        """Lets undeclared fields pass, where a schema does not forbid them."""
        return self._change(open=None)

    def around(self, layer: Callable[[Invocation, Next], object | Awaitable[object]]) -> "ToolSet":
        """Runs `layer(call, next)` around each call, also one that will be refused. The last one added runs first.

        `next(call)` gives the result, or raises a `ToolError`. A layer is sync or async, whatever the tools are.
        """
        changed = self._change(around=(number := next(_numbers)))
        changed._functions[number] = layer
        changed._needs_loop |= is_async(layer)
        return changed

    def timeout(self, seconds: float | timedelta) -> "ToolSet":
        """Ends a call whose handler takes longer. An async handler is cancelled, and a sync one runs on."""
        changed = self._change(timeout=seconds.total_seconds() if isinstance(seconds, timedelta) else seconds)
        changed._needs_loop = True
        return changed

    def output_limit(self, size: int) -> "ToolSet":
        """Truncates a result or an error of more than `size` bytes, and says so."""
        return self._change(outputLimit=size)

    def mask_errors(self) -> "ToolSet":
        """Replaces the text of a handler's failure with a fixed one. The exception stays as the `__cause__`."""
        return self._change(maskErrors=None)

    def needs_approval_if(self, test: Predicate) -> "ToolSet":
        """Makes the tools for which `test` is true ask before each call."""
        return self._change(needsApproval=self._names(test))

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The tools that best match some words, the best first."""
        return [self._all[name] for name in json.loads(self._native.search(well_formed(query), limit))]

    def searchable_except(self, keep: Predicate) -> "ToolSet":
        """Lists the tools for which `keep` is true, and `search_tools` and `call_tool`, which reach the others."""
        return self._change(searchableExcept=self._names(keep))

    def execute(self, name: str, arguments: object = None, context: Context | None = None) -> Any:
        """Calls a tool by its name, as a model would. Any failure is a `ToolError`."""
        if self._is_async(name):
            refuse_within_a_loop("execute_async")
        with leaving():
            return self._run(name, arguments_text(arguments), given(context))

    async def execute_async(self, name: str, arguments: object = None, context: Context | None = None) -> Any:
        """As `execute`. Sync handlers and layers get threads."""
        with leaving():
            return await self._run_async(name, arguments_text(arguments), given(context))

    def main(
        self, args: Sequence[str] | None = None, *, name: str | None = None, context: Context | None = None
    ) -> NoReturn:
        """Runs the command line on these tools, with `list`, `call`, `serve`, `ui` and the rest, and then exits."""
        from ._command import run_command

        raise SystemExit(run_command(self, args, name, given(context)))

    @functools.cached_property
    def _listed(self) -> dict[str, Tool]:
        return {each["name"]: StagedTool(self, each) for each in json.loads(self._native.definitions(False))}

    @functools.cached_property
    def _all(self) -> dict[str, Tool]:
        """With the tools that only a search finds."""
        return {each["name"]: StagedTool(self, each) for each in json.loads(self._native.definitions(True))}

    def _names(self, test: Predicate) -> list[str]:
        if is_async(test):
            raise TypeError("a predicate can't be async")
        return [name for name, tool in self._all.items() if test(tool)]

    def _change(self, **change: object) -> "ToolSet":
        return self._with(self._native.change(dumps(change)))

    def _with(self, native: _native.Set) -> "ToolSet":
        changed = ToolSet()
        changed._native, changed._async_names = native, set(self._async_names)
        changed._adopt(self)
        return changed

    def _adopt(self, other: "ToolSet") -> None:
        self._functions.update(other._functions)
        self._needs_loop |= other._needs_loop

    def _is_async(self, name: str) -> bool:
        return self._needs_loop or name in self._async_names

    def _session(self, start: Start, context: Context) -> tuple[Session, Step]:
        if self._needs_loop:
            return run_to_end(lambda: self._session_async(start, context))
        session = SyncSession(self._functions, context)
        return session, session.run(start)

    async def _session_async(self, start: Start, context: Context) -> tuple[Session, Step]:
        session = AsyncSession(self._functions, context, asyncio.get_running_loop())
        return session, await session.run(start)

    def _start(self, name: str, arguments: str, context: Context) -> Start:
        can_ask, name, arguments = context._on_approval is not None, well_formed(name), well_formed(arguments)
        return lambda session: session.start(self._native, name, arguments, None, can_ask, context._is_approved)

    def _run(self, name: str, arguments: str, context: Context) -> Any:
        session, outcome = self._session(self._start(name, arguments, context), context)
        return session.result(outcome)

    async def _run_async(self, name: str, arguments: str, context: Context) -> Any:
        session, outcome = await self._session_async(self._start(name, arguments, context), context)
        return session.result(outcome)


class StagedTool(Tool):
    """One tool of a set."""

    def __init__(self, tools: ToolSet, definition: Mapping[str, Any]) -> None:
        super().__init__(definition["name"], definition["description"], definition["title"], None)
        self.meta = definition["meta"]
        self._set = tools
        self._is_async = tools._is_async(self.name)

    @functools.cached_property
    def input_schema(self) -> dict[str, Any]:
        return self._schema(is_output=False) or {"type": "object"}

    @functools.cached_property
    def output_schema(self) -> dict[str, Any] | None:
        return self._schema(is_output=True)

    def _schema(self, *, is_output: bool) -> dict[str, Any] | None:
        schema = json.loads(self._set._native.schema(self.name, is_output) or "null")
        # A framework would pass it on, and `bind` doesn't send it.
        return schema and {key: value for key, value in schema.items() if key != "$schema"}

    @property
    def _may_ask(self) -> bool:
        """A tool that calls hidden ones asks for them."""
        return self.needs_approval or "call_tool" in self.name or "call_read_only_tool" in self.name

    def _question(self, arguments: str) -> dict[str, Any] | None:
        try:
            question: dict[str, Any] | None = json.loads(self._set._native.check(self.name, arguments) or "null")
        except ToolError:
            return None
        return question

    def _accept(self, arguments: str) -> str:
        """The call that asks has been through the set's Check stage."""
        return arguments

    def _run(self, arguments: str, context: Context) -> Any:
        return self._set._run(self.name, arguments, context)

    async def _run_async(self, arguments: str, context: Context) -> Any:
        return await self._set._run_async(self.name, arguments, context)


def as_set(tools: Iterable[Tool], *, always: bool = False) -> ToolSet | list[Tool]:
    """A set, unless these are plain tools, whose calls need no session."""
    listed = tools if isinstance(tools, ToolSet) else distinct(tools)
    if isinstance(listed, ToolSet) or not (always or any(isinstance(tool, StagedTool) for tool in listed)):
        return listed
    return ToolSet(listed)


def _entry(tool: Tool, function: int) -> str:
    entry = {"function": function, "name": tool.name, "title": tool.title, "description": tool.description}
    text = dumps(entry | {"meta": tool.meta, "outputSchema": tool.output_schema})
    return f'{text[:-1]},"inputSchema":{tool._enforced_schema}}}'
