"""The released names of the Python package, with their types. mypy must accept this program against today's."""

from collections.abc import Mapping, Sequence
from typing import Any, assert_type

import agents
import langchain_core.tools
import pydantic_ai

import standard_tool as today
from standard_tool.langchain import from_langchain, to_langchain
from standard_tool.openai_agents import from_openai_agents, to_openai_agents
from standard_tool.pydantic_ai import from_pydantic_ai, to_pydantic_ai

PROVIDERS: list[today.Provider] = [
    "openai-responses",
    "openai-chat",
    "anthropic",
    "gemini",
    "gemini-openapi",
    "gemini-interactions",
    "bedrock",
    "ollama",
    "llama-cpp",
]
ERROR_KINDS: list[today.ErrorKind] = [
    "invalid_input",
    "invalid_output",
    "failed",
    "denied",
    "timed_out",
    "unknown_tool",
    "unavailable",
    "internal",
]


def repeat(times: int, word: today.FromContext[str]) -> str:
    return word * times


def writing_tools(schema: Mapping[str, Any]) -> None:
    bare: today.FunctionTool[..., str] = today.tool(repeat)
    assert_type(bare(2, "a"), str)
    assert_type(today.tool(repeat, name="a", description="b", title="c", meta={})(2, "a"), str)
    assert_type(today.tool(name="a", description="b", title="c", meta={})(repeat)(2, "a"), str)
    assert_type(today.Tool.from_schema("a", "b", schema, lambda arguments, context: 1), today.Tool)
    today.Tool.from_schema(
        name="a", description="b", input_schema=schema, handler=print, output_schema=schema, title="c", meta={}
    )


async def calling_tools(tool: today.Tool, context: today.Context) -> None:
    assert_type((tool.name, tool.description, tool.title), tuple[str, str, str | None])
    assert_type((tool.input_schema, tool.output_schema), tuple[dict[str, Any], dict[str, Any] | None])
    tool.meta.get("readOnly")
    tool.execute()
    tool.execute({}, context)
    tool.execute(arguments={}, context=context)
    await tool.execute_async()
    await tool.execute_async({}, context)
    await tool.execute_async(arguments={}, context=context)


def contexts(progress: today.Progress) -> None:
    context = today.Context(1, today.CallId("a"), on_progress=print).with_values("a", 2.0)
    assert_type(context.get(int), int | None)
    assert_type(context.require(today.CallId).value, str)
    context.report_progress(1)
    context.report_progress(1, 2, "a")
    context.report_progress(done=1, total=2, message="a")
    assert_type((progress.done, progress.total, progress.message), tuple[float, float | None, str | None])


def media() -> None:
    attachment = today.Attachment(b"", "image/png", "a")
    assert_type((attachment.data, attachment.mime_type, attachment.name), tuple[bytes, str, str])
    assert_type(today.Media(1).attachments, Sequence[today.Attachment])
    result = today.Media(1, [today.Attachment(data=b"", mime_type="image/png")], text="a")
    assert_type((result.value, result.text), tuple[int, str | None])


def errors(bind: today.BindError, output: today.OutputError, response: today.ResponseError) -> list[Exception]:
    issue = today.Issue("a", ("b", 0))
    assert_type((issue.message, issue.path), tuple[str, tuple[str | int, ...]])
    error = today.ToolError("a", kind="denied", issues=[today.Issue("a")], data={})
    assert_type((error.message, error.kind, error.data), tuple[str, today.ErrorKind, Any])
    assert_type([*error.issues, *output.issues], list[today.Issue])
    assert_type((bind.kind.upper(), bind.tool, output.kind.upper()), tuple[str, str | None, str])
    made = [today.ToolError("a"), today.ToolError.invalid_input([issue]), today.ToolError.invalid_output([issue])]
    return [bind, output, response, *made]


def fitting(provider: today.Provider, tools: set[today.Tool]) -> None:
    assert_type(today.bind(provider, tools), today.Bound)
    today.bind(provider, tools, strict=True, strict_if=bool, repair=False, tool_limit=1, skip_refused=True)
    today.bind(provider=provider, tools=tools, media=False, concurrency=1)
    assert_type(today.fit(provider=provider, tools=tools), list[today.Tool])
    today.fit(provider, tools, strict=True, strict_if=bool, repair=False, tool_limit=1, skip_refused=True)

    output: today.StructuredOutput[int] = today.output(provider, int, strict=True, repair=False)
    today.output(provider=provider, schema={"type": "object"})
    assert_type(output.report, list[today.Finding])
    assert_type(output.apply({"model": "a"}), dict[str, str])
    assert_type(output.parse(object()), int)


async def turns(bound: today.Bound, reply: object, context: today.Context) -> None:
    assert_type(bound.declarations, list[Any])
    bound.declaration("a")
    for finding in bound.report:
        "".join([finding.provider, finding.tool, finding.path, finding.kind, finding.message])
    bound.tool_choice()
    bound.tool_choice("auto", subset=["a"])
    bound.tool_choice("none")
    bound.tool_choice("required")
    bound.tool_choice(tool="a")

    ending: today.Ending = bound.ending(reply)
    assert_type((ending.reason, ending.description, ending.message), tuple[str, str, str | None])
    print(ending.kind == "calls", ending.kind == "finished", ending.kind == "continue")
    print(ending.kind == "cut", ending.kind == "refused")
    assert_type(bound.replay(reply), list[Any])
    assert_type(bound.answer(reply), list[Any])
    bound.answer(reply, context)
    bound.answer(reply, context=context)
    assert_type(await bound.answer_async(reply), list[Any])
    await bound.answer_async(reply, context)
    await bound.answer_async(reply, context=context)


async def calls(bound: today.Bound, reply: object, context: today.Context) -> None:
    assert_type(bound.calls(reply), list[today.Call])
    call = bound.call(None, "a", "{}").with_arguments({}).validate()
    assert_type((call.id, call.tool, call.arguments), tuple[str | None, str, Any])
    assert_type((call.definition, call.error), tuple[today.Tool | None, today.ToolError | None])
    outcomes = [call.run(), call.run(context), call.deny("a"), call.finish(1)]
    outcomes += [await call.run_async(), await call.run_async(context)]
    assert_type(outcomes, list[today.Outcome])
    for outcome in outcomes:
        assert_type((outcome.id, outcome.tool), tuple[str | None, str])
        assert_type((outcome.value, outcome.error), tuple[Any, today.ToolError | None])
    assert_type(bound.results(iter(outcomes)), list[Any])


def streams(bound: today.Bound, delta: today.Delta) -> None:
    stream: today.ReplyStream = bound.stream()
    assert_type(stream.feed(b""), list[today.Delta])
    assert_type(stream.push(object()), list[today.Delta])
    assert_type(bound.stream(size_limit=1).finish(), dict[str, Any])
    assert_type((delta.text, delta.index, delta.id, delta.tool), tuple[str, int | None, str | None, str | None])
    print(delta.type == "text", delta.type == "reasoning", delta.type == "call", delta.type == "arguments")


def frameworks(tools: set[today.Tool], context: today.Context, theirs: agents.FunctionTool) -> None:
    assert_type(to_openai_agents(tools, context=context), list[Any])
    assert_type(to_pydantic_ai(tools, context=context), list[pydantic_ai.Tool[Any]])
    assert_type(to_langchain(tools, context=context), list[langchain_core.tools.BaseTool])
    agents.Agent(name="a", tools=to_openai_agents(tools))
    assert_type(from_openai_agents([theirs, repeat]), list[today.Tool])
    assert_type(from_pydantic_ai([*to_pydantic_ai(tools), repeat]), list[today.Tool])
    assert_type(from_langchain([*to_langchain(tools), repeat]), list[today.Tool])
