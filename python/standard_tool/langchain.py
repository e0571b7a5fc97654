"""Tools to and from LangChain."""

import base64
import functools
import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.tools import Tool as SingleInputTool
from langchain_core.tools import tool as langchain_tool
from langchain_core.utils.function_calling import convert_to_openai_function
from langchain_core.utils.pydantic import model_json_schema
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import get_runtime
from langgraph.types import Command, interrupt
from pydantic import ValidationError

from ._adapter import Source, call_context, error_text, hiding_exceptions, parameters, question, result_text
from ._context import CallId, Context
from ._errors import Issue, ToolError
from ._media import Attachment, Media, encoded
from ._session import PAUSES
from ._tool import Tool, arguments_text, distinct
from ._typed import refusal

__all__ = ["from_langchain", "to_langchain"]

PAUSES.append(GraphBubbleUp)


def to_langchain(tools: Iterable[Tool], *, context: Context | None = None) -> list[BaseTool]:
    """The tools for `create_agent` or `bind_tools`. A call's context also has the graph's, and its `Runtime`."""
    adapted: list[BaseTool] = []
    for tool in distinct(tools):
        source = tool._source
        declared: dict[str, Any] = {"name": tool.name, "description": tool.description, "args_schema": parameters(tool)}
        if isinstance(source, BaseTool):
            kept = {key: getattr(source, key) for key in ("return_direct", "tags", "metadata", "extras")}
            adapted.append(_Restored(tool=tool, original=source, **declared, **kept))
        else:
            adapted.append(_New(tool=tool, base=context, metadata=dict(tool.meta), **declared))
    return adapted


def from_langchain(tools: Iterable[BaseTool | Callable[..., Any]]) -> list[Tool]:
    """Tools from LangChain's, or from functions as its `tool` takes them."""
    sources: list[Tool] = []
    for each in tools:
        if isinstance(each, Tool):
            sources.append(each)
        elif isinstance(each, BaseTool):
            sources.append(_Source(each))
        elif callable(each):
            sources.append(_Source(langchain_tool(each)))
        else:
            raise TypeError(f"a `{type(each).__name__}` is no function tool; give it to the agent beside these")
    return sources


class _Source(Source):
    _original: BaseTool

    def __init__(self, tool: BaseTool) -> None:
        super().__init__(tool, tool.name, tool.description, _schema_of(tool))
        if isinstance(tool, StructuredTool | SingleInputTool):
            self._is_async = tool.func is None

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        values = json.loads(arguments)
        # What a graph injects is not in the schema, and LangChain would take it from anyone.
        allowed = self._original._filter_injected_args(values) if isinstance(values, dict) else values
        if allowed != values:
            raise ToolError.invalid_input(Issue("unknown field", (key,)) for key in values if key not in allowed)
        # Only with an id does a tool that handles its own errors say that it had one.
        call_id = str(context.get(CallId) or uuid.uuid4())
        call = {"type": "tool_call", "id": call_id, "name": self.name, "args": values}
        return functools.partial(self._invoke_async if self._is_async else self._invoke, call)

    def _invoke(self, call: dict[str, Any]) -> object:
        with self._refusing(call):
            return _content_of(self._original.invoke(call))

    async def _invoke_async(self, call: dict[str, Any]) -> object:
        with self._refusing(call):
            return _content_of(await self._original.ainvoke(call))

    @contextmanager
    def _refusing(self, call: dict[str, Any]) -> Iterator[None]:
        with hiding_exceptions(ToolException):
            try:
                yield
            except ValidationError as error:
                # One that the function itself raised is about something else, and the call has run.
                if error.title != self._original.get_input_schema().__name__:
                    raise
                missing = {str(each["loc"][0]): True for each in error.errors() if each["loc"]}
                injected = missing.keys() - self._original._filter_injected_args(missing).keys()
                self._refuse_if_guarded("a LangChain graph", **dict.fromkeys(injected, True))
                raise refusal(error, json.dumps(call["args"])) from None


def _schema_of(tool: BaseTool) -> dict[str, Any]:
    """LangChain's own conversion cuts a recursive type short, so it is only asked for a tool that has no schema."""
    schema = tool.tool_call_schema
    if isinstance(tool, SingleInputTool) and not tool.args_schema:
        schema = convert_to_openai_function(tool)["parameters"]
    written = schema if isinstance(schema, dict) else model_json_schema(schema)
    return {key: value for key, value in written.items() if key not in ("title", "description")}


def _content_of(result: object) -> object:
    if isinstance(result, Command):
        raise ToolError.invalid_output([Issue("it is a `Command`, which only the tool's own graph can apply")])
    if not isinstance(result, ToolMessage):
        return result
    if result.status == "error":
        raise ToolError(result.text)
    blocks: list[Any] = result.content_blocks
    files = [block for block in blocks if block.get("base64") and block.get("mime_type")]
    attachments = [Attachment(base64.b64decode(block["base64"]), block["mime_type"]) for block in files]
    is_whole = all(block in files or block["type"] == "text" for block in blocks)
    return Media(str(result.text), attachments) if files and is_whole else result.content


class _New(BaseTool):
    tool: Tool
    base: Context | None
    handle_tool_error: bool = True

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[Any, dict[str, Any]]:
        # As keywords, an argument named `config` or `self` would be taken for LangChain's own.
        return (tool_input, tool_call_id), {}

    def _run(self, arguments: object, call_id: str | None) -> object:
        with _reported():
            text = arguments_text(arguments)
            return _message_content(self.tool._run(text, self._context(text, call_id)))

    async def _arun(self, arguments: object, call_id: str | None) -> object:
        with _reported():
            text = arguments_text(arguments)
            return _message_content(await self.tool._run_async(text, self._context(text, call_id)))

    def _context(self, arguments: str, call_id: str | None) -> Context:
        runtime = get_runtime()
        context = call_context(self.base, call_id, runtime, runtime and runtime.context)
        asked = question(self.tool, arguments, self.base) if runtime else None
        return context._approved(asked is not None and _is_approved(asked))


def _is_approved(asked: dict[str, Any]) -> bool:
    """Asks as `HumanInTheLoopMiddleware` does, so that the same user interface can answer."""
    name = asked["tool"]["name"]
    answer = interrupt(
        {
            "action_requests": [
                {"name": name, "args": asked["arguments"], "description": asked["tool"]["description"]}
            ],
            "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
        }
    )
    match answer:
        case True | {"decisions": [{"type": "approve"}]}:
            return True
        case {"decisions": [{"message": str(reason)}]}:
            raise ToolError(f"the call was denied: {reason}", kind="denied")
    raise ToolError("the call was denied: it was not approved", kind="denied")


class _Restored(BaseTool):
    """The original under another schema. It still gets what a graph injects, and may give a `Command`."""

    tool: Tool
    original: BaseTool

    # A graph reads these three to learn what to inject.
    @property
    def func(self) -> object:
        return getattr(self.original, "func", None)

    @property
    def coroutine(self) -> object:
        return getattr(self.original, "coroutine", None)

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.original.get_input_schema(config)

    def run(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        try:
            decoded = self._decoded(tool_input)
        except ToolError as error:
            return self._refusal(error, options.get("tool_call_id"))
        return self.original.run(decoded, *args, **options)

    async def arun(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        try:
            decoded = self._decoded(tool_input)
        except ToolError as error:
            return self._refusal(error, options.get("tool_call_id"))
        return await self.original.arun(decoded, *args, **options)

    def _run(self, **arguments: Any) -> Any:
        return self.run(arguments)

    def _decoded(self, arguments: Any) -> Any:
        if not isinstance(arguments, dict):
            return arguments
        from_model = self.original._filter_injected_args(arguments)
        injected = {key: value for key, value in arguments.items() if key not in from_model}
        return json.loads(self.tool._accept(arguments_text(from_model))) | injected

    def _refusal(self, error: ToolError, call_id: str | None) -> object:
        text = error_text(error)
        return text if call_id is None else ToolMessage(text, tool_call_id=call_id, name=self.name, status="error")


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        # An `interrupt` is no failure, and must reach the graph.
        if isinstance(error.__cause__, GraphBubbleUp):
            raise error.__cause__ from None
        raise ToolException(error_text(error)) from error


def _message_content(result: object) -> object:
    if isinstance(result, Media):
        return [{"type": "text", "text": result_text(result)}, *map(_block, result.attachments)]
    return result_text(result)


def _block(attachment: Attachment) -> dict[str, Any]:
    block = {"base64": encoded(attachment), "mime_type": attachment.mime_type}
    if attachment.mime_type.startswith("image/"):
        return {"type": "image", **block}
    return {"type": "file", "filename": attachment.name, **block}
