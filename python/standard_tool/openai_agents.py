"""Tools to and from the OpenAI Agents SDK."""

import base64
import copy
import dataclasses
import functools
import inspect
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from agents import (
    FunctionTool,
    ItemHelpers,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolOutputFileContent,
    ToolOutputGuardrail,
    ToolOutputImage,
    ToolOutputText,
    function_tool,
)
from agents.tool import resolve_function_tool_failure_error_function, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from ._adapter import Source, call_context, error_text, hiding_exceptions, parameters, question, result_text, within
from ._context import CallId, Context
from ._errors import ToolError
from ._json import well_formed
from ._media import Attachment, Media, encoded
from ._tool import Tool, distinct

__all__ = ["from_openai_agents", "to_openai_agents"]

_Guardrail = TypeVar("_Guardrail", ToolInputGuardrail[Any], ToolOutputGuardrail[Any])


def to_openai_agents(tools: Iterable[Tool], *, context: Context | None = None) -> list[Any]:
    """The `FunctionTool`s for `Agent(tools=..)`. A call's context also has the run's, and the SDK's `ToolContext`."""
    adapted = []
    for tool in distinct(tools):
        source = tool._source
        made = _restored(tool, source) if isinstance(source, FunctionTool) else _new(tool, context)
        made.name = tool.name
        made.description = tool.description
        made.params_json_schema = parameters(tool)
        made.strict_json_schema = tool.meta.get("strict") is True
        adapted.append(made)
    return adapted


def from_openai_agents(tools: Iterable[FunctionTool | Callable[..., Any]]) -> list[Tool]:
    """Tools from `FunctionTool`s, or from functions as `function_tool` takes them."""
    sources: list[Tool] = []
    for each in tools:
        if isinstance(each, Tool):
            sources.append(each)
        elif isinstance(each, FunctionTool):
            sources.append(_Source(each))
        elif callable(each):
            sources.append(_Source(function_tool(each, strict_mode=False)))
        else:
            raise TypeError(f"a `{type(each).__name__}` is no function tool; give it to the agent beside these")
    return sources


class _Source(Source):
    _is_async = True
    _original: FunctionTool

    def __init__(self, tool: FunctionTool) -> None:
        facts = {"strict": tool.strict_json_schema, "needsApproval": tool.needs_approval is True}
        super().__init__(
            tool, tool.name, tool.description, tool.params_json_schema, {k: v for k, v in facts.items() if v}
        )
        # The SDK turns an exception into a text that looks like any result.
        self._raising = set_function_tool_failure_error_function(copy.copy(tool), None)

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        tool = self._original
        self._refuse_if_guarded(
            "the OpenAI Agents SDK",
            needs_approval=callable(tool.needs_approval),
            is_enabled=tool.is_enabled is not True,
            tool_input_guardrails=tool.tool_input_guardrails,
            tool_output_guardrails=tool.tool_output_guardrails,
        )
        run = context.get(RunContextWrapper) or RunContextWrapper(context)
        call_id = str(context.get(CallId) or "")
        call = ToolContext.from_agent_context(run, call_id, tool_name=tool.name, tool_arguments=arguments)
        return functools.partial(self._invoke, call, arguments)

    async def _invoke(self, call: ToolContext[Any], arguments: str) -> object:
        with hiding_exceptions():
            async with within(self._original.timeout_seconds):
                try:
                    return _media(await self._raising.on_invoke_tool(call, arguments))
                except Exception as error:
                    if (describe := resolve_function_tool_failure_error_function(self._original)) is None:
                        raise
                    text = describe(call, error)
                    raise ToolError(await text if inspect.isawaitable(text) else text) from error


def _media(result: object) -> object:
    """The SDK's images and files as attachments. One that is only a link stays its URL."""
    parts = result if isinstance(result, list | tuple) else [result]
    outputs = [ItemHelpers._maybe_get_output_as_structured_function_output(part) for part in parts]
    if not outputs or None in outputs:
        return result
    texts, attachments = [], []
    for fields in (output.model_dump() for output in outputs if output):
        content = fields.get("image_url") or fields.get("file_data") or ""
        header, _, data = content.rpartition(",")
        if header.endswith(";base64") or fields.get("file_data"):
            mime_type = header.removeprefix("data:").partition(";")[0] or "application/octet-stream"
            attachments.append(Attachment(base64.b64decode(data), mime_type, fields.get("filename") or "attachment"))
        else:
            texts.append(content or fields.get("text") or fields.get("file_url") or fields.get("file_id") or "")
    return Media("\n".join(texts), attachments) if attachments else "\n".join(texts)


def _new(tool: Tool, base: Context | None) -> FunctionTool:
    async def invoke(call: ToolContext[Any], arguments: str) -> object:
        context = call_context(base, call.tool_call_id, call, call.context)
        if tool._may_ask and call.is_tool_approved(call.tool_name, call.tool_call_id):
            context = context._approved()
        try:
            result = await tool._run_async(arguments, context)
        except ToolError as error:
            return _refusal(error)
        if isinstance(result, Media):
            return [ToolOutputText(text=result_text(result)), *map(_content, result.attachments)]
        return result_text(result)

    async def needs_approval(run: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        return question(tool, well_formed(json.dumps(arguments, ensure_ascii=False)), base) is not None

    made = FunctionTool(tool.name, tool.description, {}, invoke, strict_json_schema=False)
    if tool._may_ask:
        made.needs_approval = needs_approval
    return made


def _restored(tool: Tool, original: FunctionTool) -> FunctionTool:
    """The original with all its settings. Whatever reads its arguments gets them in the form that it was made for."""

    async def invoke(call: ToolContext[Any], arguments: str) -> object:
        try:
            decoded = tool._accept(arguments)
        except ToolError as error:
            # So the SDK marks its own errors, which it does not hold to the tool's `output_type`.
            vars(call)["_function_tool_default_failure_handled"] = True
            return _refusal(error)
        return await original.on_invoke_tool(call, decoded)

    async def needs_approval(run: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        # The SDK's rule is more than the user's function: it also asks if validation would change the arguments.
        from agents.util._approvals import evaluate_function_tool_approval

        try:
            decoded = tool._accept(json.dumps(arguments))
        except ToolError:
            return True
        return (await evaluate_function_tool_approval(original, run, decoded, call_id)).outcome != "invoke"

    made = copy.copy(original)
    made.on_invoke_tool = invoke
    if callable(original.needs_approval):
        made.needs_approval = needs_approval
    made.tool_input_guardrails = [_decoding(tool, each) for each in original.tool_input_guardrails or ()]
    made.tool_output_guardrails = [_decoding(tool, each) for each in original.tool_output_guardrails or ()]
    return made


def _decoding(tool: Tool, guardrail: _Guardrail) -> _Guardrail:
    async def check(data: Any) -> ToolGuardrailFunctionOutput:
        call = copy.copy(data.context)
        try:
            call.tool_arguments = tool._accept(call.tool_arguments)
        except ToolError as error:
            return ToolGuardrailFunctionOutput.reject_content(_refusal(error))
        return await guardrail.run(dataclasses.replace(data, context=call))

    return dataclasses.replace(guardrail, guardrail_function=check, name=guardrail.get_name())


def _refusal(error: ToolError) -> str:
    """OpenAI's results have no mark for an error, so the text says it, as in `bind`."""
    return result_text({"error": error_text(error)})


def _content(attachment: Attachment) -> ToolOutputImage | ToolOutputFileContent:
    url = f"data:{attachment.mime_type};base64,{encoded(attachment)}"
    if attachment.mime_type.startswith("image/"):
        return ToolOutputImage(image_url=url)
    return ToolOutputFileContent(file_data=url, filename=attachment.name)
