"""A tool, and the steps of a call: check the arguments, run the handler, write the result."""

import asyncio
import dataclasses
import functools
import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing, contextmanager
from typing import Any, Self, TypeVar

from . import _native
from ._blocking import on_a_thread, refuse_within_a_loop, run_to_end
from ._context import Context, Progress, given
from ._errors import Issue, ToolError
from ._json import dumps, result_json
from ._media import Media
from ._typed import write_result

T = TypeVar("T")

_PLAIN = frozenset([str, int, float, bool, dict, list, type(None)])
_HINTS = {"read_only": "readOnly", "open_world": "openWorld", "needs_approval": "needsApproval"}


class Tool(ABC):
    """A function that describes itself. Make one with `@tool` or `Tool.from_schema`."""

    _is_async = False
    _runs_alone = False

    def __init__(self, name: str, description: str, title: str | None, meta: Mapping[str, Any] | None) -> None:
        self.name = name
        """What a model calls it."""
        self.description = description
        """What it does, and when to use it."""
        self.title = title
        """A name for people."""
        spelled = {_HINTS.get(key, key): value for key, value in (meta or {}).items()}
        self.meta: Mapping[str, Any] = json.loads(_native.meta(dumps(spelled))) if spelled else {}
        """Its hints, such as `readOnly`, and any facts of your own."""

    @staticmethod
    def from_schema(
        name: str,
        description: str,
        input_schema: Mapping[str, Any],
        handler: Callable[[Any, Context], Any],
        *,
        output_schema: Mapping[str, Any] | None = None,
        title: str | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> "Tool":
        """A tool whose JSON Schemas are enforced. `handler(arguments, context)` is sync or async."""
        return _SchemaTool(name, description, title, meta, input_schema, output_schema, handler)

    @property
    @abstractmethod
    def input_schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments."""

    @property
    def output_schema(self) -> dict[str, Any] | None:
        """The JSON Schema of the result, if there is one."""
        return None

    @property
    def needs_approval(self) -> bool:
        """Whether each call has to be approved first."""
        return self.meta.get("needsApproval") not in (None, False)

    def execute(self, arguments: object = None, context: Context | None = None) -> Any:
        """Calls the tool as a model would, from JSON data to JSON data. Any failure is a `ToolError`."""
        if self._is_async:
            refuse_within_a_loop("execute_async")
        with leaving():
            return self._run(arguments_text(arguments), given(context))

    async def execute_async(self, arguments: object = None, context: Context | None = None) -> Any:
        """As `execute`. A sync handler gets a thread."""
        with leaving():
            return await self._run_async(arguments_text(arguments), given(context))

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    def __deepcopy__(self, memo: object) -> Self:
        """A function is not copied either."""
        return self

    @property
    def _source(self) -> object:
        """The framework's own tool that this stands for, if any."""
        return None

    @functools.cached_property
    def _enforced_schema(self) -> str:
        """A type that parses a string, such as `datetime`, has the last word on its format."""
        return _native.with_formats_as_hints(dumps(self.input_schema))

    @abstractmethod
    def _accept(self, arguments: str) -> str:
        """The arguments as the handler's own schema is to get them, if the JSON Schema allows them."""

    def _validate(self, arguments: str) -> None:
        """Raises what a call would raise before its handler starts."""
        self._accept(arguments)

    @property
    def _may_ask(self) -> bool:
        """Whether any call of it can need approval."""
        return self.needs_approval

    @functools.cached_property
    def _staged(self) -> "Tool":
        """This tool within Rust's stages, which are what asks for approval."""
        from ._set import ToolSet

        return ToolSet([self])[self.name]

    def _question(self, arguments: str) -> dict[str, Any] | None:
        """`{tool, arguments}`, if the call is valid and needs approval."""
        return self._staged._question(arguments) if self._may_ask else None

    def _handle(self, arguments: str, context: Context) -> Any:
        """The Run stage of a set, which has validated the call and asked for any approval."""
        return self._run(arguments, context._approved())

    async def _handle_async(self, arguments: str, context: Context) -> Any:
        return await self._run_async(arguments, context._approved())

    def _accept_checked(self, arguments: str) -> str:
        """As `_accept`, for arguments that a provider's decoder has held to the JSON Schema."""
        return self._accept(arguments)

    def _run_checked(self, arguments: str, context: Context) -> Any:
        return self._run(arguments, context)

    async def _run_checked_async(self, arguments: str, context: Context) -> Any:
        return await self._run_async(arguments, context)

    @abstractmethod
    def _run(self, arguments: str, context: Context) -> Any:
        """`execute`, from JSON text."""

    @abstractmethod
    async def _run_async(self, arguments: str, context: Context) -> Any:
        """`execute_async`, from JSON text."""


class HandlerTool(Tool):
    """A tool that has a handler of its own."""

    @abstractmethod
    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        """The handler's call, from arguments that have passed the JSON Schema."""

    @functools.cached_property
    def _checker(self) -> _native.InputSchema:
        return _native.InputSchema(self._enforced_schema)

    def _accept(self, arguments: str) -> str:
        return self._checker.accept(arguments)

    def _write(self, result: object) -> Any:
        return write_result(None, result)

    def _accept_checked(self, arguments: str) -> str:
        return arguments

    def _run(self, arguments: str, context: Context) -> Any:
        return self._run_checked(arguments if self.needs_approval else self._accept(arguments), context)

    async def _run_async(self, arguments: str, context: Context) -> Any:
        return await self._run_checked_async(arguments if self.needs_approval else self._accept(arguments), context)

    def _run_checked(self, arguments: str, context: Context) -> Any:
        return self._staged._run(arguments, context) if self.needs_approval else self._handle(arguments, context)

    async def _run_checked_async(self, arguments: str, context: Context) -> Any:
        run = self._staged._run_async if self.needs_approval else self._handle_async
        return await run(arguments, context)

    def _handle(self, arguments: str, context: Context) -> Any:
        if self._is_async:
            return run_to_end(lambda: self._handle_async(arguments, context))
        with InHandler():
            result = self._prepare(arguments, context._for_handler())()
            if _is_pending(result):
                result = run_to_end(functools.partial(_settled, result, context))
        return written(result, self._write)

    async def _handle_async(self, arguments: str, context: Context) -> Any:
        with InHandler():
            call = self._prepare(arguments, context._for_handler())
            result = call() if self._is_async else await on_a_thread(call)
            if _is_pending(result):
                result = await _settled(result, context)
        return written(result, self._write)


class _SchemaTool(HandlerTool):
    def __init__(
        self,
        name: str,
        description: str,
        title: str | None,
        meta: Mapping[str, Any] | None,
        input_schema: Mapping[str, Any],
        output_schema: Mapping[str, Any] | None,
        handler: Callable[[Any, Context], Any],
    ) -> None:
        super().__init__(name, description, title, meta)
        self._handler = handler
        self._is_async = is_async(handler)
        self._enforced_schema = dumps(input_schema)
        self._checker = self._compile("input", _native.InputSchema, self._enforced_schema)
        self._output_schema = None if output_schema is None else dumps(output_schema)
        self._output_checker = self._output_schema and self._compile("output", _native.Schema, self._output_schema)

    def _compile(self, side: str, kind: Callable[[str], T], schema: str) -> T:
        try:
            return kind(schema)
        except ValueError as error:
            raise ValueError(f"the {side} schema of `{self.name}` can't be used: {error}") from None

    @functools.cached_property
    def input_schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = json.loads(self._enforced_schema)
        return schema

    @functools.cached_property
    def output_schema(self) -> dict[str, Any] | None:
        return json.loads(self._output_schema) if self._output_schema else None

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        return functools.partial(self._handler, json.loads(arguments), context)

    def _write(self, result: object) -> Any:
        value = super()._write(result)
        if self._output_checker:
            try:
                self._output_checker.check(dumps(value))
            except ToolError as error:
                raise ToolError.invalid_output(error.issues) from None
        return value


def written(result: object, write: Callable[[object], Any]) -> Any:
    """A result as JSON data, within its `Media` if it has one."""
    try:
        value = write(result.value if isinstance(result, Media) else result)
        # Called for its errors: it rejects NaN and lone surrogates.
        result_json(value)
    except ToolError:
        raise
    except Exception as error:
        raise ToolError.invalid_output([Issue(f"the result can't be written as JSON: {error}")]) from error
    return dataclasses.replace(result, value=value) if isinstance(result, Media) else value


def is_async(function: Callable[..., Any]) -> bool:
    tests = inspect.iscoroutinefunction, inspect.isasyncgenfunction
    return any(test(each) for test in tests for each in (function, type(function).__call__))


def _is_pending(result: object) -> bool:
    return type(result) not in _PLAIN and (inspect.isawaitable(result) or isinstance(result, AsyncGenerator))


async def _settled(pending: Any, context: Context) -> Any:
    """An async generator's yields are progress, and its last is the result."""
    if inspect.isawaitable(pending):
        return await pending
    result, count = None, 0
    async with aclosing(pending):
        async for value in pending:
            count += 1
            if isinstance(value, Progress):
                context.report_progress(value.done, value.total, value.message)
            else:
                context.report_progress(count, message=value if isinstance(value, str) else None)
                result = value
    return result


def arguments_text(arguments: object) -> str:
    try:
        return dumps(arguments)
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolError.invalid_input([Issue(f"the arguments are not JSON: {error}")]) from None


def distinct(tools: Iterable[Tool]) -> list[Tool]:
    """The tools, if that is what they are, and if each has a name of its own."""
    by_name: dict[str, Tool] = {}
    for each in tools:
        if not isinstance(each, Tool):
            raise TypeError(
                f"expected a tool, got a `{type(each).__name__}`; pass a function through `tool`, and a "
                "framework's own tools through `from_openai_agents`, `from_pydantic_ai` or `from_langchain`"
            )
        if each.name in by_name:
            raise ValueError(f"two tools are named `{each.name}`; rename one")
        # A tool that can't describe itself fails here, and not at its first call.
        _ = each.input_schema
        by_name[each.name] = each
    return list(by_name.values())


@contextmanager
def leaving() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        error._has_left_a_tool = True
        raise


class InHandler:
    """Any failure becomes a `ToolError`. Ctrl-C and the caller's cancelling are no failures, and pass."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, ToolError):
            if error._has_left_a_tool:
                # The refusal of a tool that the handler called is not the fault of the handler's own caller.
                raise ToolError(str(error), kind="internal" if error.kind == "internal" else "failed") from error
        elif isinstance(error, asyncio.CancelledError):
            if not _is_cancelling():
                raise ToolError("something that the tool waited for was cancelled") from error
        elif isinstance(error, Exception):
            raise ToolError(str(error) or type(error).__name__) from error


def _is_cancelling() -> bool:
    try:
        task = asyncio.current_task()
    except RuntimeError:
        return False
    return task is None or task.cancelling() > 0
