"""What holds in every framework, through its own loop and its own client for OpenAI."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import agents
import langchain.agents
import langchain.agents.middleware
import langchain_core.tools
import langchain_openai
import openai
import pydantic_ai
import pytest
from pydantic import Field
from support import PAIRS, PNG, tally

from standard_tool import Attachment, CallId, Context, FromContext, Media, Tool, ToolError, bind, fit, tool
from standard_tool.langchain import from_langchain, to_langchain
from standard_tool.openai_agents import from_openai_agents, to_openai_agents
from standard_tool.pydantic_ai import from_pydantic_ai, to_pydantic_ai


def run_openai_agents(tools, user=None):
    model = agents.OpenAIResponsesModel("scripted", openai.AsyncOpenAI())
    return asyncio.run(agents.Runner.run(agents.Agent("a", model=model, tools=tools), "Go.", context=user))


def run_pydantic_ai(tools, user=None, **options):
    return asyncio.run(pydantic_ai.Agent("openai-responses:scripted", tools=tools, **options).run("Go.", deps=user))


@langchain.agents.middleware.wrap_model_call
def strictly(request, handler):
    return handler(request.override(model_settings={"strict": True}))


def langchain_agent(tools, **options):
    return langchain.agents.create_agent(
        langchain_openai.ChatOpenAI(model="scripted", use_responses_api=True), tools, **options
    )


def run_langchain(tools, user=None):
    return langchain_agent(tools, middleware=[strictly]).invoke({"messages": "Go."}, context=user)


@dataclass
class Framework:
    run: Callable
    adapt: Callable
    read: Callable
    own_tool: Callable


FRAMEWORKS = {
    "openai-agents": Framework(
        run_openai_agents, to_openai_agents, from_openai_agents, agents.function_tool(strict_mode=False)
    ),
    "pydantic-ai": Framework(run_pydantic_ai, to_pydantic_ai, from_pydantic_ai, pydantic_ai.Tool),
    "langchain": Framework(run_langchain, to_langchain, from_langchain, langchain_core.tools.tool),
}


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    return FRAMEWORKS[request.param]


def strict(tools):
    return fit("openai-responses", tools, strict=True)


@dataclass
class User:
    name: str


def count(votes: dict[str, Annotated[int, Field(ge=0)]], since: datetime | None = None, bonus: int = 10) -> int:
    """Counts the votes."""
    return sum(votes.values()) + bonus


def test_a_map_in_strict_mode(framework, model):
    model.will_call("tally", PAIRS)
    framework.run(framework.adapt(strict([tally])))
    (expected,) = bind("openai-responses", [tally], strict=True).declarations
    assert model.declared["tally"]["strict"] is True
    assert model.declared["tally"]["parameters"] == expected["parameters"]
    assert model.results == ["5"]
    (call,) = [item for item in model.requests[-1]["input"] if item.get("type") == "function_call"]
    assert json.loads(call["arguments"]) == PAIRS


def test_refusals_and_failures_reach_the_model(framework, model):
    async def guarded(arguments, _):
        raise ToolError(f"not {arguments['n']}", kind="denied")

    schema = {"type": "object", "properties": {"n": {"type": "integer", "maximum": 5}}, "required": ["n"]}
    for n in 99, 1, 2:
        model.will_call("raw", {"n": n})
    framework.run(framework.adapt([Tool.from_schema("raw", "", schema, guarded)]))
    assert "n: must be at most 5, got 99" in model.results[0]
    assert "not 2" in model.results[2]


def test_the_context_and_arguments_of_any_name(framework, model):
    @tool
    def who(config: int, run: int, self: int, user: FromContext[User], id: FromContext[CallId], n: FromContext[int]):
        return {"all": [config, run, self, user.name, str(id), n, None]}

    model.will_call("who", {"config": 1, "run": 2, "self": 3})
    framework.run(framework.adapt([who], context=Context(4)), User("ada"))
    assert json.loads(model.results[0]) == {"all": [1, 2, 3, "ada", "call_1", 4, None]}


def test_media_reaches_the_model(framework, model):
    @tool
    def chart() -> Media[str]:
        return Media("A chart.", [Attachment(PNG, "image/png"), Attachment(b"%PDF", "application/pdf", "a.pdf")])

    model.will_call("chart", {})
    framework.run(framework.adapt([chart]))
    sent = json.dumps(model.requests[-1])
    for part in "A chart.", '"input_image"', "data:image/png;base64,iVBOR", "data:application/pdf;base64,JVBER":
        assert part in sent


@pytest.mark.parametrize("is_plain_function", [False, True])
def test_its_own_tool_becomes_strict(framework, model, is_plain_function):
    model.will_call("count", {"votes": [{"key": "a", "value": -1}], "since": None, "bonus": None})
    model.will_call("count", PAIRS | {"since": "2026-01-31T09:30:00", "bonus": None})
    existing = [count if is_plain_function else framework.own_tool(count)]
    framework.run(framework.adapt(strict(framework.read(existing))))
    assert model.declared["count"]["strict"] is True
    assert model.declared["count"]["description"] == "Counts the votes."
    assert model.declared["count"]["parameters"]["properties"]["votes"]["type"] == "array"
    assert "votes.0.value: must be at least 0" in model.results[0]
    assert model.results[1] == "15"


def test_its_own_tool_runs_without_it(framework):
    claude = bind("anthropic", framework.read([framework.own_tool(count)]), strict=True)
    assert str(claude.call("1", "count", PAIRS).run().value) == "15"
    assert str(asyncio.run(claude.call("1", "count", PAIRS).run_async()).value) == "15"


def test_an_input_that_is_no_object_must_be_fitted(framework):
    with pytest.raises(TypeError, match="`fit` makes it one"):
        framework.adapt([Tool.from_schema("total", "", {"type": "array"}, print)])
