"""Tools to and from pydantic-ai."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any, cast

import pydantic_ai
from pydantic import TypeAdapter, ValidationError
from pydantic_ai import ApprovalRequired, BinaryContent, CallDeferred, ModelRetry, RunContext, ToolReturn
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.tools import ToolAnnotations
from pydantic_ai.toolsets import AbstractToolset
from pydantic_core import SchemaValidator

from ._adapter import Source, call_context, error_text, parameters
from ._context import Context
from ._errors import ToolError
from ._media import Media
from ._tool import Tool, arguments_text, distinct
from ._typed import refusal

__all__ = ["from_pydantic_ai", "to_pydantic_ai"]

_HINTS = {"read_only": "readOnly", "destructive": "destructive", "idempotent": "idempotent", "open_world": "openWorld"}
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
        meta = {key: value for key, value in facts.items() if value is not None}
        super().__init__(tool, tool.name, tool.description, tool.function_schema.json_schema, meta)

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        tool = self._original
        self._refuse_if_guarded(
            "pydantic-ai",
            requires_approval=tool.requires_approval,
            prepare=tool.prepare,
            args_validator=tool.args_validator,
        )
        run: Any = context.require(RunContext) if tool.takes_ctx else None
        try:
            values = tool.function_schema.validator.validate_json(arguments)
        except ValidationError as error:
            raise refusal(error, arguments) from None
        return functools.partial(tool.function_schema.call, values, run)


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


def _new(tool: Tool, base: Context | None) -> pydantic_ai.Tool[Any]:
    async def call(run: RunContext[Any], /, **arguments: Any) -> object:
        context = call_context(base, run.tool_call_id, run, run.deps)
        try:
            result = await tool._run_async(arguments_text(arguments), context)
        except ToolError as error:
            if isinstance(error.__cause__, ModelRetry | ApprovalRequired | CallDeferred):
                raise error.__cause__ from None
            # Only what the model can correct counts against the tool's retries.
            raise (ModelRetry if error.kind == "invalid_input" else ToolFailed)(error_text(error)) from error
        if not isinstance(result, Media):
            return result
        content = [BinaryContent(each.data, media_type=each.mime_type) for each in result.attachments]
        return ToolReturn(result.value if result.text is None else result.text, content=content or None)

    made = pydantic_ai.Tool[Any].from_schema(call, tool.name, tool.description, {}, takes_ctx=True)
    if hints := {field: tool.meta[key] for field, key in _HINTS.items() if key in tool.meta}:
        made.annotations = ToolAnnotations(**hints)
    return made
