"""A framework's own tool keeps what only that framework has, and its hooks see the form that they were made for."""

import asyncio
import json
from decimal import Decimal
from typing import Annotated

import agents
import langchain_core.tools
import pydantic_ai
import pytest
from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from support import PAIRS, error_of, tally
from test_frameworks import User, count, langchain_agent, run_openai_agents, run_pydantic_ai, strict

from standard_tool import tool
from standard_tool.langchain import from_langchain, to_langchain
from standard_tool.openai_agents import from_openai_agents, to_openai_agents
from standard_tool.pydantic_ai import from_pydantic_ai, to_pydantic_ai

VOTES = {"tea": 2, "coffee": 3}


def test_openai_agents_guardrails_and_context(model):
    seen = []

    def watch(data):
        seen.append(json.loads(data.context.tool_arguments))
        return agents.ToolGuardrailFunctionOutput.allow()

    @agents.function_tool(
        strict_mode=False,
        tool_input_guardrails=[agents.tool_input_guardrail(watch)],
        tool_output_guardrails=[agents.tool_output_guardrail(watch)],
    )
    def vote(run: agents.RunContextWrapper[User], votes: dict[str, int]) -> str:
        return f"{run.context.name}: {votes['tea']}"

    model.will_call("vote", {})
    model.will_call("vote", PAIRS)
    run_openai_agents(to_openai_agents(strict(from_openai_agents([vote]))), User("ada"))
    assert "input validation failed" in model.results[0]
    assert model.results[1] == "ada: 2"
    assert seen == [{"votes": VOTES}] * 2
    assert not vote.strict_json_schema


@pytest.mark.parametrize(("risky", "interruptions"), [("tea", 1), ("rum", 0)])
def test_openai_agents_approval(model, risky, interruptions):
    async def is_risky(run, arguments, id):
        return risky in arguments["votes"]

    @agents.function_tool(strict_mode=False, needs_approval=is_risky)
    def vote(votes: dict[str, int]) -> int:
        return len(votes)

    model.will_call("vote", PAIRS)
    result = run_openai_agents(to_openai_agents(strict(from_openai_agents([vote]))))
    assert len(result.interruptions) == interruptions


def test_pydantic_ai_hooks_and_context(model):
    seen = []

    def vote(run: pydantic_ai.RunContext[User], votes: dict[str, int]) -> str:
        if not run.retry:
            raise pydantic_ai.ModelRetry("once more")
        return f"{run.deps.name}: {votes['tea']}"

    own = pydantic_ai.Tool(vote, args_validator=lambda run, votes: seen.append(votes))
    model.will_call("vote", PAIRS)
    model.will_call("vote", PAIRS)
    run_pydantic_ai(to_pydantic_ai(strict(from_pydantic_ai([own]))), User("ada"))
    assert "once more" in model.results[0]
    assert model.results[1] == "ada: 2"
    assert seen == [VOTES, VOTES]


@tool(name="count", meta={"destructive": True})
def asks(votes: dict[str, int]):
    raise pydantic_ai.ApprovalRequired


@pytest.mark.parametrize("waiting", [asks, pydantic_ai.Tool(count, requires_approval=True)])
def test_pydantic_ai_approval(model, waiting):
    model.will_call("count", PAIRS)
    tools = to_pydantic_ai(strict(from_pydantic_ai([waiting])))
    result = run_pydantic_ai(tools, output_type=[str, pydantic_ai.DeferredToolRequests])
    assert [call.tool_name for call in result.output.approvals] == ["count"]


def test_pydantic_ai_has_the_hints_both_ways():
    (adapted,) = to_pydantic_ai([asks])
    assert adapted.annotations.destructive is True
    assert from_pydantic_ai([adapted])[0].meta == {"destructive": True}


def test_a_guard_is_not_got_round_outside_its_framework():
    for guarded in [
        *from_openai_agents([agents.function_tool(count, strict_mode=False, needs_approval=True)]),
        *from_pydantic_ai([pydantic_ai.Tool(count, requires_approval=True)]),
    ]:
        error = error_of(guarded, {"votes": VOTES})
        assert error.kind == "denied"
        assert "approval" in str(error)


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain_injection_and_commands(model, is_async):
    @langchain_core.tools.tool
    def vote(
        votes: dict[str, int],
        runtime: ToolRuntime[User],
        state: Annotated[dict, InjectedState],
        id: Annotated[str, InjectedToolCallId],
    ) -> Command:
        """Votes."""
        text = f"{runtime.context.name}: {votes['tea']} after {len(state['messages'])}"
        return Command(update={"messages": [ToolMessage(text, tool_call_id=id)]})

    model.will_call("tally", PAIRS)
    model.will_call("vote", PAIRS)
    agent = langchain_agent(to_langchain(strict(from_langchain([vote, tally]))), context_schema=User)
    if is_async:
        asyncio.run(agent.ainvoke({"messages": "Go."}, context=User("ada")))
    else:
        agent.invoke({"messages": "Go."}, context=User("ada"))
    assert list(model.declared["vote"]["parameters"]["properties"]) == ["votes"]
    assert model.results == ["5", "ada: 2 after 4"]


def test_langchain_interrupts(model):
    @tool
    def ask() -> str:
        return interrupt("Sure?")

    model.will_call("ask", {})
    agent, config = langchain_agent(to_langchain([ask]), checkpointer=InMemorySaver()), {"thread_id": "1"}
    assert agent.invoke({"messages": "Go."}, config)["__interrupt__"][0].value == "Sure?"
    agent.invoke(Command(resume="yes"), config)
    assert model.results == ["yes"]


def test_langchain_tools_outside_a_graph():
    (adapted,) = to_langchain([tally])
    assert adapted.invoke({"votes": VOTES}) == "5"
    assert adapted.invoke({"type": "tool_call", "id": "1", "name": "tally", "args": {}}).status == "error"
    (single,) = from_langchain([langchain_core.tools.Tool("upper", str.upper, "Shouts.")])
    assert single.execute({"__arg1": "a"}) == "A"
    assert error_of(from_langchain([count])[0], {"votes": {}, "since": "soon"}).kind == "invalid_input"


def test_a_toolset_is_refused_with_what_to_pass():
    toolset = pydantic_ai.FunctionToolset([pydantic_ai.Tool(lambda: 1, name="one", requires_approval=True)])
    for given in toolset, [toolset]:
        with pytest.raises(TypeError, match=r"toolset\.tools\.values"):
            from_pydantic_ai(given)
    (tool,) = to_pydantic_ai(strict(from_pydantic_ai(toolset.tools.values())))
    assert tool.requires_approval


def test_pydantic_ai_passes_on_the_digits_that_the_model_wrote(model):
    @tool
    def pay(amount: Decimal) -> str:
        """Pays."""
        return f"paid {amount}"

    model.will_call("pay", {})
    model.script[0]["output"][0]["arguments"] = '{"amount": 0.12345678901234567891}'
    model.will_call("pay", {"amount": 0.25})
    run_pydantic_ai(to_pydantic_ai([pay]))
    assert "send it as a string" in model.results[0]
    assert model.results[1] == "paid 0.25"
