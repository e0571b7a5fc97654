"""Tools to and from pydantic-ai."""

import asyncio
import copy
import dataclasses
import functools
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, cast

import pydantic_ai
from pydantic import TypeAdapter, ValidationError
from pydantic_ai import ApprovalRequired, BinaryContent, CallDeferred, ModelRetry, RunContext, ToolReturn
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolAnnotations
from pydantic_ai.toolsets import AbstractToolset
from pydantic_core import SchemaValidator, from_json

from ._adapter import Source, call_context, error_text, hiding_exceptions, parameters, question, result_text, within
from ._context import Context
from ._errors import ToolError
from ._media import Attachment, Media
from ._session import PAUSES
from ._tool import Tool, arguments_text, distinct
from ._typed import refusal, write_result

__all__ = ["from_pydantic_ai", "to_pydantic_ai"]

_HINTS = {"read_only": "readOnly", "destructive": "destructive", "idempotent": "idempotent", "open_world": "openWorld"}
PAUSES.extend([ApprovalRequired, CallDeferred])
_ANY_OBJECT = TypeAdapter(dict[str, Any]).validator


def to_pydantic_ai(tools: Iterable[Tool], *, context: Context | None = None) -> list[pydantic_ai.Tool[Any]]:
    """The tools for `Agent(tools=..)`. A call's context also has the run's `deps`, and the `RunContext`."""
    adapted = []
    for tool in distinct(tools):
        source = tool._source
        if isinstance(source, pydantic_ai.Tool):
            made = copy.copy(source)
            validator: object = _Decoding(tool, source.function_schema.validator)
        else:
            made = _new(tool, context)
            validator = _ANY_OBJECT
        made.name = tool.name
        made.description = tool.description
        made.strict = tool.meta.get("strict")
        made.function_schema = dataclasses.replace(
            made.function_schema, json_schema=parameters(tool), validator=cast(SchemaValidator, validator)
        )
        adapted.append(made)
    return adapted


def from_pydantic_ai(tools: Iterable[pydantic_ai.Tool[Any] | Callable[..., Any]]) -> list[Tool]:
    """Tools from what `Agent(tools=..)` takes: `Tool`s and functions."""
    sources: list[Tool] = []
    for each in [tools] if isinstance(tools, AbstractToolset) else tools:
        if isinstance(each, AbstractToolset):
            raise TypeError("expected tools, got a toolset; of a `FunctionToolset`, pass `toolset.tools.values()`")
        if isinstance(each, Tool):
            sources.append(each)
        else:
            sources.append(_Source(each if isinstance(each, pydantic_ai.Tool) else pydantic_ai.Tool(each)))
    return sources


class _Source(Source):
    _is_async = True
    _original: pydantic_ai.Tool[Any]

    def __init__(self, tool: pydantic_ai.Tool[Any]) -> None:
        facts = {key: getattr(tool.annotations, field, None) for field, key in _HINTS.items()} | {"strict": tool.strict}
        facts["needsApproval"] = tool.requires_approval or None
        self._runs_alone = tool.sequential
        meta = {key: value for key, value in facts.items() if value is not None}
        super().__init__(tool, tool.name, tool.description, tool.function_schema.json_schema, meta)

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        tool = self._original
        self._refuse_if_guarded("pydantic-ai", prepare=tool.prepare, args_validator=tool.args_validator)
        run: Any = context.require(RunContext) if tool.takes_ctx else None
        try:
            values = tool.function_schema.validator.validate_json(arguments)
        except ValidationError as error:
            raise refusal(error, arguments) from None
        return functools.partial(self._invoke, values, run)

    async def _invoke(self, values: dict[str, Any], run: RunContext[Any]) -> object:
        schema = self._original.function_schema
        with hiding_exceptions(ModelRetry, ToolFailed):
            async with within(self._original.timeout):
                # A sync function's thread can't be cancelled, and a timeout must not wait for it.
                call = asyncio.ensure_future(schema.call(values, run))
                try:
                    return _for_the_model(await asyncio.shield(call))
                finally:
                    call.cancel()


def _for_the_model(result: object) -> object:
    """A `ToolReturn`'s `metadata` is for the application alone."""
    value, content = (result.return_value, result.content) if isinstance(result, ToolReturn) else (result, None)
    extras: list[object] = [content] if isinstance(content, str) else list(content or ())
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, BinaryContent) for item in items):
        extras += [item for item in items if isinstance(item, BinaryContent)]
        value = [item for item in items if not isinstance(item, BinaryContent)] or None
    if not extras:
        return value
    attachments = [Attachment(each.data, each.media_type) for each in extras if isinstance(each, BinaryContent)]
    texts = [getattr(each, "url", each) for each in extras if not isinstance(each, BinaryContent)]
    text = "\n".join(result_text(write_result(None, each)) for each in [value, *texts]) if texts else None
    return Media(value, attachments, text=text)


@dataclasses.dataclass(frozen=True)
class _Decoding:
    """Stands before a tool's own validator, so that its hooks and its function get the form they were made for."""

    tool: Tool
    validator: SchemaValidator

    def validate_json(self, arguments: str, **options: Any) -> Any:
        try:
            decoded = self.tool._accept(arguments)
        except ToolError as error:
            raise ModelRetry(error_text(error)) from error
        return self.validator.validate_json(decoded, **options)

    def validate_python(self, arguments: object, **options: Any) -> Any:
        try:
            text = arguments_text(arguments)
        except ToolError as error:
            raise ModelRetry(error_text(error)) from error
        return self.validate_json(text, **options)


def _as_sent(arguments: dict[str, Any], run: RunContext[Any]) -> str:
    """The model's own text, which has every digit of a long number, unless a hook has changed the arguments."""
    calls = (part for message in reversed(run.messages) for part in message.parts if isinstance(part, ToolCallPart))
    text = next((call.args for call in calls if call.tool_call_id == run.tool_call_id), None)
    with suppress(ValueError):
        if isinstance(text, str) and from_json(text) == arguments:
            return text
    return arguments_text(arguments)


def _new(tool: Tool, base: Context | None) -> pydantic_ai.Tool[Any]:
    async def call(run: RunContext[Any], /, **arguments: Any) -> object:
        context = call_context(base, run.tool_call_id, run, run.deps)
        try:
            text = _as_sent(arguments, run)
            if not run.tool_call_approved and (asked := question(tool, text, base)):
                raise ApprovalRequired({"tool": asked["tool"]["name"], "arguments": asked["arguments"]})
            result = await tool._run_async(text, context._approved(run.tool_call_approved))
        except ToolError as error:
            if isinstance(error.__cause__, ApprovalRequired | CallDeferred):
                raise error.__cause__ from None
            # Only what the model can correct counts against the tool's retries.
            can_retry = error.kind == "invalid_input" or isinstance(error.__cause__, ModelRetry)
            raise (ModelRetry if can_retry else ToolFailed)(error_text(error)) from error
        if not isinstance(result, Media):
            return result
        content = [BinaryContent(each.data, media_type=each.mime_type) for each in result.attachments]
        return ToolReturn(result.value if result.text is None else result.text, content=content or None)

    made = pydantic_ai.Tool[Any].from_schema(call, tool.name, tool.description, {}, takes_ctx=True)
    made.sequential = tool._runs_alone
    if hints := {field: tool.meta[key] for field, key in _HINTS.items() if key in tool.meta}:
        made.annotations = ToolAnnotations(**hints)
    return made
