"""For mypy alone: what a typed program may count on. An ignore that is not needed is an error too."""

from typing import assert_type

from agents import Agent
from anthropic import Anthropic
from openai import OpenAI
from pydantic import BaseModel

from standard_tool import Context, FromContext, bind, fit, output, tool
from standard_tool.openai_agents import to_openai_agents


class User(BaseModel):
    name: str


@tool(meta={"read_only": True})
def greet(times: int, user: FromContext[User]) -> str:
    return user.name * times


class Notes:
    @tool
    async def add(self, text: str) -> int:
        return len(text)


async def use(user: User) -> None:
    assert_type(greet(1, user), str)
    greet("1", user)  # type: ignore[arg-type]
    assert_type(await Notes().add("a"), int)
    await Notes().add(1)  # type: ignore[arg-type]
    assert_type(Context(user).require(User), User)
    bind("openai", [greet])  # type: ignore[arg-type]

    bound = bind("openai-responses", [greet, Notes().add])
    reply = OpenAI().responses.create(model="m", input="", tools=bound.declarations, tool_choice=bound.tool_choice())
    Anthropic().messages.create(model="m", max_tokens=1, messages=bound.answer(reply), tools=bound.declarations)
    assert_type(output("openai-responses", User).parse(reply), User)
    Agent(name="a", tools=to_openai_agents(fit("openai-responses", [greet])))
