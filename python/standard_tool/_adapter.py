"""The part of adapting that no framework changes."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from ._context import CallId, Context, given
from ._errors import ToolError
from ._json import well_formed
from ._media import Media
from ._session import PAUSES
from ._tool import HandlerTool, Tool


class Source(HandlerTool):
    """A framework's own tool. Back in that framework it runs as it always did, once its arguments are decoded."""

    def __init__(
        self,
        original: object,
        name: str,
        description: str | None,
        schema: Mapping[str, Any],
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(name, description or "", None, meta)
        self._original = original
        self._schema = dict(schema)

    @property
    def input_schema(self) -> dict[str, Any]:
        return self._schema

    @property
    def _source(self) -> object:
        return self._original

    def _refuse_if_guarded(self, framework: str, **guards: object) -> None:
        """Only a framework's own loop applies its rules and guardrails, and a call must not get round them."""
        if present := [f"`{name}`" for name, guard in guards.items() if guard]:
            reason = f"`{self.name}` has {' and '.join(present)}, which only {framework} can honour"
            raise ToolError(f"the call was not run: {reason}", kind="denied")


@contextmanager
def hiding_exceptions(*shown: type[Exception]) -> Iterator[None]:
    """In its own framework, a tool's exception never reaches the model, apart from those that are meant for it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (ToolError, *shown, *PAUSES)):
            raise
        raise ToolError("the tool failed") from error


@asynccontextmanager
async def within(seconds: float | None) -> AsyncIterator[None]:
    """A framework's own `timeout`, outside that framework."""
    try:
        async with asyncio.timeout(seconds) as timer:
            yield
    except TimeoutError:
        if not timer.expired():
            raise
        raise ToolError(
            f"the call timed out after {seconds:g}s, and may still have taken effect", kind="timed_out"
        ) from None


def question(tool: Tool, arguments: str, base: Context | None) -> dict[str, Any] | None:
    """`{tool, arguments}`, if the framework has to ask. It need not if the adapter's own context can."""
    return tool._question(arguments) if tool._may_ask and given(base)._on_approval is None else None


def parameters(tool: Tool) -> dict[str, Any]:
    """A copy of the schema, since frameworks change theirs in place, and with the keys that they take for granted."""
    schema: dict[str, Any] = json.loads(json.dumps(tool.input_schema))
    if schema.setdefault("type", "object") != "object":
        raise TypeError(f"the input of `{tool.name}` is not an object, as a framework needs; `fit` makes it one")
    schema.setdefault("properties", {})
    return schema


def call_context(base: Context | None, call_id: str | None, *values: object) -> Context:
    """`values` are what the framework has: its own context object, and the user's within that."""
    known = (*values, CallId(call_id) if call_id else None)
    return given(base).with_values(*(value for value in known if value is not None))


def result_text(result: object) -> str:
    """What a model reads, apart from any attachments."""
    if isinstance(result, Media):
        return result_text(result.value) if result.text is None else result.text
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))


def error_text(error: ToolError) -> str:
    return well_formed(str(error))
