import asyncio
import copy
import functools
import inspect
import math
import pickle
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import AfterValidator, BaseModel, Field, HttpUrl, SecretStr, field_validator
from support import error_of, tally

from standard_tool import CallId, Context, FromContext, Issue, Progress, Tool, ToolError, bind, fit, tool


@dataclass
class User:
    name: str


def test_hints_and_docstring_make_the_definition():
    @tool(title="Search", meta={"read_only": True, "destructive": "no", "team": "shop"})
    def search(query: str, limit: Annotated[int, Field(le=100)] = 10, *, user: FromContext[User]) -> list[str]:
        """Finds orders.

        The newest come first.

        Args:
            query: What to look for.
        """

    assert (search.name, search.title) == ("search", "Search")
    assert search.description == "Finds orders.\n\nThe newest come first."
    assert search.meta == {"readOnly": True, "destructive": False, "team": "shop"}
    assert search.input_schema == {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "What to look for."},
            "limit": {"type": "integer", "maximum": 100, "default": 10},
        },
        "required": ["query"],
        "additionalProperties": False,
    }
    assert search.output_schema == {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize("section", [":param a: The first.", "Parameters\n----------\na : int\n    The first."])
def test_other_docstring_styles(section):
    def add(a: int): ...

    add.__doc__ = f"Adds.\n\n{section}"
    assert tool(add).description == "Adds."
    assert tool(add).input_schema["properties"]["a"]["description"] == "The first."


def test_it_is_still_the_function():
    assert tally({"a": 1, "b": 2}) == tally(votes={"a": 3}) == 3
    assert (tally.__name__, tally.__doc__) == ("tally", "Adds up the votes.")
    assert list(inspect.signature(tally).parameters) == ["votes"]
    assert pickle.loads(pickle.dumps(tally)) is copy.deepcopy(tally) is tally
    assert pickle.loads(pickle.dumps(Counter(1).add))(Step(size=1)) == 2


def test_a_docstring_without_parameters_is_kept_whole():
    @tool
    def newest():
        """Gives the newest
        :class:`Order`: the last one placed."""

    assert newest.description == newest.__doc__.replace("        ", "")


def test_an_async_function():
    @tool
    async def double(n: int) -> int:
        await asyncio.sleep(0)
        return n * 2

    assert asyncio.run(double(1)) == 2
    assert double.execute({"n": 2}) == 4
    assert asyncio.run(double.execute_async({"n": 3})) == 6
    assert asyncio.run(tally.execute_async({"votes": {"a": 1}})) == 1


class Counter:
    def __init__(self, count):
        self.count = count

    @tool
    def add(self, step: "Step") -> int:
        self.count += step.size
        return self.count

    @tool
    @classmethod
    def kind(cls) -> str:
        return cls.__name__

    @tool
    @staticmethod
    def negate(n: int) -> int:
        return -n

    def plain(self, n: int) -> int:
        return self.count + n

    async def __call__(self, n: int) -> int:
        return self.count * n


class Step(BaseModel):
    size: int


def test_methods():
    first, second = Counter(0), Counter(10)
    assert first.add.execute({"step": {"size": 1}}) == 1
    assert second.add.execute({"step": {"size": 1}}) == 11
    assert first.add(Step(size=1)) == 2
    assert Counter.add(first, Step(size=1)) == 3
    assert Counter.kind.execute() == first.kind() == "Counter"
    assert first.negate.execute({"n": 1}) == Counter.negate(1) == -1
    assert tool(second.plain).execute({"n": 1}) == 12
    assert tool(second, name="times").execute({"n": 2}) == 22
    with pytest.raises(TypeError, match="take it from an instance"):
        bind("anthropic", [Counter.add])


def test_what_a_partial_has_fixed_stays_fixed():
    def send(text: str, connection: sqlite3.Connection, to: str) -> str:
        return f"{text} to {to}"

    fixed = tool(functools.partial(send, connection=None, to="us"))
    assert fixed.execute({"text": "hi"}) == "hi to us"
    assert error_of(fixed, {"text": "hi", "to": "them"}).kind == "invalid_input"


def test_any_name_and_kind_of_parameter():
    @tool
    def odd(a: int, /, _b: int, model_config: int, schema: int = Field(4, alias="from"), *, json: int = 5):
        return [a, _b, model_config, schema, json]

    assert odd.execute({"a": 1, "_b": 2, "model_config": 3}) == [1, 2, 3, 4, 5]
    assert odd.execute({"a": 1, "_b": 2, "model_config": 3, "from": 0}) == [1, 2, 3, 0, 5]


def test_a_function_s_first_parameter_may_be_named_cls():
    @tool
    def label(cls: str):
        return cls

    assert label.execute({"cls": "a"}) == "a"


def test_an_async_function_behind_a_plain_wrapper():
    async def double(n: int) -> int:
        return n * 2

    wrapped = tool(functools.wraps(double)(lambda n: double(n)))
    assert wrapped.execute({"n": 1}) == asyncio.run(wrapped.execute_async({"n": 1})) == 2


def test_a_hint_that_is_text_may_name_a_local_class():
    class Local(BaseModel):
        n: int

    @tool
    def read(value: "Local") -> "int":
        return value.n

    assert read.execute({"value": {"n": 1}}) == 1


def spread(*numbers: int): ...
def connected(connection: sqlite3.Connection): ...
def generates():
    yield 1


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (spread, "a list or a dict"),
        (connected, "FromContext"),
        (generates, "return a list"),
        (lambda: 1, "no name"),
        ("name", "name="),
    ],
)
def test_a_mistake_says_what_to_write(function, advice):
    with pytest.raises(TypeError, match=advice):
        tool(function)


class Colour(Enum):
    RED = "red"


class Tree(BaseModel):
    children: list["Tree"] = []


@pytest.mark.parametrize(
    ("kind", "value", "strictly"),
    [
        (datetime, "2026-01-31T09:30:00", None),
        (timedelta, "PT1H", None),
        (HttpUrl, "https://example.com/?a[]=1|2", None),
        (UUID, "00000000-0000-4000-8000-000000000000", None),
        (Decimal, "1.10", None),
        (Path, "a/b", None),
        (Colour, "red", None),
        (int, 2**63 + 1, None),
        (set[int], [1], None),
        (Tree, {"children": [{"children": []}]}, None),
        (tuple[str, int], ["a", 1], {"item1": "a", "item2": 1}),
        (dict[int, bool], {"1": True}, [{"key": "1", "value": True}]),
        (dict, {"a": [1]}, '{"a": [1]}'),
    ],
)
def test_types_go_there_and_back(kind, value, strictly):
    @tool
    def echo(value: kind) -> kind:
        return value

    assert echo.execute({"value": value}) == value
    (fitted,) = fit("openai-responses", [echo], strict=True)
    assert fitted.meta["strict"]
    assert "x-format-is-hint" not in str([echo.input_schema, fitted.input_schema])
    assert fitted.execute({"value": strictly or value}) == value


def test_a_refusal_lists_every_issue():
    error = error_of(tally, {"votes": {"a": True}, "vote": 1})
    assert error.kind == "invalid_input"
    assert {issue.path for issue in error.issues} == {("votes", "a"), ("vote",)}
    assert str(error).startswith("input validation failed: ")
    assert str(error).count("votes.a: ") == 1


@pytest.mark.parametrize("votes", [{"a": math.nan}, {"a": object()}, {"\ud800": 1}, {"a" * 2**24: 1}])
def test_what_is_not_json_or_is_too_large_is_refused(votes):
    assert error_of(tally, {"votes": votes}).kind == "invalid_input"


class Cat(BaseModel):
    kind: Literal["cat"]
    name: str

    @field_validator("name")
    @classmethod
    def is_free(cls, name):
        raise ValueError("is taken")


class Dog(BaseModel):
    kind: Literal["dog"]


def test_pydantic_has_the_last_word_and_its_paths_are_the_value_s():
    @tool
    def adopt(pets: list[Annotated[Cat | Dog, Field(discriminator="kind")]], when: datetime): ...

    error = error_of(adopt, {"pets": [{"kind": "dog"}, {"kind": "cat", "name": "Tom"}], "when": "soon"})
    assert error.issues[0] == Issue("is taken", ("pets", 1, "name"))
    assert error.issues[1].path == ("when",)


def test_a_transform_runs_once():
    @tool
    def shout(text: Annotated[str, AfterValidator(lambda text: f"{text}!")]) -> str:
        return text

    twice_fitted = fit("anthropic", fit("openai-chat", [shout], strict=True))
    assert bind("gemini", twice_fitted).call(None, "shout", {"text": "a"}).run().value == "a!"


def test_a_secret_is_in_no_error():
    @tool
    def log_in(password: Annotated[SecretStr, Field(min_length=20)]): ...

    error = error_of(log_in, {"password": "hunter2"})
    assert error.issues
    assert "hunter2" not in f"{error} {error!r} {error.__cause__} {Context('hunter2')}"


class Reading(BaseModel):
    value: float


@pytest.mark.parametrize(
    ("kind", "result"),
    [
        (int, "many"),
        (None, 1),
        (float, math.inf),
        (Reading, Reading(value=math.nan)),
        (object, [math.nan]),
        (object, Reading(value=math.nan)),
        (object, object()),
        (str, "\udc80"),
    ],
)
def test_a_bad_result_says_that_the_call_ran(kind, result):
    @tool
    def give() -> kind:
        return result

    error = error_of(give)
    assert error.kind == "invalid_output"
    assert str(error).endswith("the call ran, and may have taken effect")


def test_a_handler_s_errors():
    def raising(error):
        def fail():
            raise error

        return tool(fail)

    cause = OSError("the disk is full")
    error = error_of(raising(cause))
    assert (error.kind, str(error), error.__cause__) == ("failed", "the disk is full", cause)
    error = error_of(raising(ToolError("busy", kind="unavailable", data={"retry_after": 30})))
    assert (error.kind, str(error), error.data) == ("unavailable", "busy", {"retry_after": 30})
    assert error_of(raising(asyncio.CancelledError())).kind == "failed"
    with pytest.raises(ToolError, match="StopIteration"):
        asyncio.run(raising(StopIteration()).execute_async())
    with pytest.raises(KeyboardInterrupt):
        raising(KeyboardInterrupt()).execute()


def test_an_inner_tool_s_refusal_is_not_the_caller_s_fault():
    @tool
    def outer():
        return tally.execute({})

    assert error_of(outer).kind == "failed"


def test_context_values():
    class Admin(User):
        pass

    @tool
    def who(user: FromContext[User], id: FromContext[CallId | None], context: Context):
        context.report_progress(1, 2, "half")
        return [user.name, id]

    heard = []
    assert who.execute({}, Context(Admin("ada"), on_progress=heard.append)) == ["ada", None]
    assert heard == [Progress(1, 2, "half")]
    assert error_of(who, {"user": {"name": "eve"}}, Context(User("ada"))).kind == "invalid_input"
    with pytest.raises(TypeError, match="write `Context"):
        who.execute({}, User("ada"))
    missing = error_of(who)
    assert missing.kind == "internal"
    assert "`User`" in str(missing)


def test_an_inner_tool_does_not_inherit_the_call_s_id():
    @tool
    def inner(id: FromContext[CallId] | None = None):
        return id

    @tool
    def outer(id: FromContext[CallId], context: Context):
        return [str(id), inner.execute({}, context)]

    assert bind("anthropic", fit("anthropic", [outer])).call("7", "outer", {}).run().value == ["7", None]


def test_a_raw_schema_is_enforced_on_both_sides():
    schema = {"type": "object", "properties": {"n": {"maximum": 5}, "day": {"format": "date"}}}
    seen = []
    echo = Tool.from_schema(
        "echo",
        "Repeats.",
        schema,
        lambda arguments, _: seen.append(arguments) or arguments,
        output_schema={"required": ["n"]},
    )
    assert echo.execute({"n": 5}) == {"n": 5}
    assert str(error_of(echo, {"n": 99})) == "input validation failed: n: must be at most 5, got 99"
    assert error_of(echo, {"n": 1, "day": "tomorrow"}).kind == "invalid_input"
    assert error_of(echo).kind == "invalid_output"
    assert seen == [{"n": 5}, {}]
    with pytest.raises(ValueError, match="the input schema of `broken`"):
        Tool.from_schema("broken", "", {"type": 7}, print)


def test_a_decimal_keeps_its_digits_or_is_refused():
    @tool
    def pay(amount: Decimal) -> str:
        """Pays."""
        return str(amount)

    def run(amount):
        return bind("openai-chat", [pay]).call("1", "pay", f'{{"amount": {amount}}}').run()

    assert run('"0.12345678901234567891"').value == "0.12345678901234567891"
    assert run("0.25").value == "0.25"
    assert "send it as a string" in str(run("0.12345678901234567891").error)
