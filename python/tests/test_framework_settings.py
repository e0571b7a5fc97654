"""Approval in each framework, and a framework's own settings outside it."""

import asyncio
import base64
import time
from typing import Annotated

import agents
import langchain_core.tools
import openai
import pydantic_ai
import pytest
import shop
from agents.tool_context import ToolContext
from langchain.tools import InjectedState, InjectedToolArg
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import BaseModel
from support import PNG, error_of
from test_frameworks import FRAMEWORKS, langchain_agent, run_openai_agents, run_pydantic_ai, strict

from standard_tool import Attachment, Context, ToolSet, tool
from standard_tool.langchain import from_langchain, to_langchain
from standard_tool.openai_agents import from_openai_agents, to_openai_agents
from standard_tool.pydantic_ai import from_pydantic_ai, to_pydantic_ai


def with_openai_agents(tools, agrees):
    async def main():
        model = agents.OpenAIResponsesModel("scripted", openai.AsyncOpenAI())
        agent = agents.Agent("a", model=model, tools=to_openai_agents(tools))
        paused = await agents.Runner.run(agent, "Go.")
        state = paused.to_state()
        (state.approve if agrees else state.reject)(*paused.interruptions)
        await agents.Runner.run(agent, state)

    asyncio.run(main())


def with_pydantic_ai(tools, agrees):
    async def main():
        kinds = [str, pydantic_ai.DeferredToolRequests]
        agent = pydantic_ai.Agent("openai-responses:scripted", tools=to_pydantic_ai(tools), output_type=kinds)
        paused = await agent.run("Go.")
        (call,) = paused.output.approvals
        answers = pydantic_ai.DeferredToolResults(approvals={call.tool_call_id: agrees})
        await agent.run(message_history=paused.all_messages(), deferred_tool_results=answers)

    asyncio.run(main())


def with_langchain(tools, agrees):
    agent, thread = (
        langchain_agent(to_langchain(tools), checkpointer=InMemorySaver()),
        {"configurable": {"thread_id": 1}},
    )
    assert len(agent.invoke({"messages": "Go."}, thread)["__interrupt__"]) == 1
    agent.invoke(Command(resume={"decisions": [{"type": "approve" if agrees else "reject"}]}), thread)


@pytest.mark.parametrize("agrees", [True, False])
@pytest.mark.parametrize("form", ["list", "fitted", "hidden"])
@pytest.mark.parametrize("run", [with_openai_agents, with_pydantic_ai, with_langchain])
def test_approval_is_the_frameworks_own(model, run, form, agrees):
    if form == "hidden":
        model.will_call("call_tool", {"name": "refund", "arguments": {"order": 7}})
    else:
        model.will_call("refund", {"order": 7})
    run(
        {
            "list": [shop.refund],
            "fitted": strict([shop.refund]),
            "hidden": shop.tools.searchable_except(lambda _: False),
        }[form],
        agrees,
    )
    assert ("refunded 7" in str(model.results)) is agrees


def swallow(call, next):
    try:
        return next(call)
    except Exception:
        return "swallowed"


def test_a_pause_passes_through_a_layer(model):
    @tool
    def graph() -> str:
        return f"resumed {interrupt('?')['decisions'][0]['type']}"

    @tool
    def typed(context: Context) -> str:
        if not context.require(pydantic_ai.RunContext).tool_call_approved:
            raise pydantic_ai.ApprovalRequired
        return "resumed approve"

    tools = ToolSet([graph, typed]).mask_errors().around(swallow)
    for name, run in ("graph", with_langchain), ("typed", with_pydantic_ai):
        model.will_call(name, {})
        run(tools, True)
        assert model.results == ["resumed approve"]


def test_a_frameworks_approval_is_kept_elsewhere():
    def pay() -> str:
        return "paid"

    for (each,) in (
        from_openai_agents([agents.function_tool(pay, needs_approval=True)]),
        from_pydantic_ai([pydantic_ai.Tool(pay, requires_approval=True)]),
    ):
        assert error_of(each).kind == "denied"
        assert each.execute({}, Context(on_approval=lambda _: True)) == "paid"


@pytest.mark.parametrize("mark", [InjectedToolArg, InjectedState("user")])
def test_a_model_cannot_set_an_injected_argument(mark):
    @langchain_core.tools.tool
    def whoami(user: Annotated[str, mark]) -> str:
        """Says who is signed in."""
        return user

    tools = ToolSet(from_langchain([whoami])).open()
    assert str(error_of(tools["whoami"], {"user": "admin"})) == "input validation failed: user: unknown field"
    assert error_of(tools["whoami"]).kind == "denied"


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_an_exception_is_a_failure_whose_text_stays_hidden(name):
    def leak() -> str:
        """Fails."""
        raise OSError("s3cret")

    error = error_of(FRAMEWORKS[name].read([leak])[0])
    assert (error.kind, "s3cret" in str(error), str(error.__cause__)) == ("failed", False, "s3cret")


def test_media_is_media_and_metadata_stays_out():
    image = pydantic_ai.BinaryContent(PNG, media_type="image/png")
    url = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"

    def typed():
        return pydantic_ai.ToolReturn("seen", content=[image], metadata="s3cret")

    def sdk():
        return [agents.ToolOutputText(text="seen"), agents.ToolOutputImage(image_url=url)]

    def chain():
        """Shows it."""
        return [{"type": "text", "text": "seen"}, {"type": "image_url", "image_url": {"url": url}}]

    for each in [*from_pydantic_ai([typed]), *from_openai_agents([sdk]), *from_langchain([chain])]:
        result = each.execute()
        assert (result.value, result.attachments, result.text) == ("seen", [Attachment(PNG, "image/png")], None)


def test_a_frameworks_timeout_and_failure_text_are_kept():
    async def slow() -> None:
        await asyncio.Event().wait()

    def blocked() -> None:
        time.sleep(0.5)

    def broken() -> None:
        raise OSError

    typed = [pydantic_ai.Tool(each, timeout=0.05) for each in (slow, blocked)]
    for each in [*from_openai_agents([agents.function_tool(slow, timeout=0.05)]), *from_pydantic_ai(typed)]:
        assert error_of(each).kind == "timed_out"
    (each,) = from_openai_agents([agents.function_tool(broken, failure_error_function=lambda *_: "try later")])
    assert str(error_of(each)) == "try later"


def test_a_refusal_does_not_end_a_run_with_an_output_type(model):
    class Total(BaseModel):
        total: int

    @agents.function_tool(strict_mode=False, output_type=Total)
    def add(votes: dict[str, int]) -> Total:
        return Total(total=sum(votes.values()))

    model.will_call("add", {})
    run_openai_agents(to_openai_agents(strict(from_openai_agents([add]))))
    assert "input validation failed" in model.results[0]


def test_a_masked_retry_stays_masked(model):
    @tool
    def picky() -> None:
        raise pydantic_ai.ModelRetry("s3cret")

    model.will_call("picky", {})
    run_pydantic_ai(to_pydantic_ai(ToolSet([picky]).mask_errors()))
    assert "the tool failed" in model.results[0]
    assert "s3cret" not in model.results[0]


def test_the_agents_sdk_runs_nothing_that_it_has_not_asked_about():
    [made] = to_openai_agents([shop.refund])
    call = ToolContext(None, tool_name="refund", tool_call_id="1", tool_arguments="")
    assert "needs approval" in asyncio.run(made.on_invoke_tool(call, '{"order": 7}'))
