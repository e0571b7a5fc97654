"""Binds 100 tools to OpenAI's strict mode and decodes one call, beside pydantic-ai. See `scripts/bench`."""

import json
import time
from collections.abc import Callable
from statistics import quantiles
from typing import Annotated, Literal

import pydantic_ai
from pydantic import BaseModel, Field
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

from standard_tool import bind, tool

TOOLS = 100
ROUNDS = 41


class Address(BaseModel):
    street: str
    postcode: Annotated[str, Field(pattern="^[0-9]{5}$")]
    floor: int | None = None


class Item(BaseModel):
    sku: Annotated[str, Field(min_length=3, max_length=20)]
    quantity: Annotated[int, Field(ge=1, le=100)]


# It has no map and no tuple, since pydantic-ai's transformer has no strict form for them.
def order(
    customer: str,
    address: Address,
    items: list[Item],
    speed: Literal["slow", "fast"] = "slow",
    note: str | None = None,
) -> int:
    """Places an order."""
    return len(items)


ARGUMENTS = json.dumps(
    {
        "customer": "Ada",
        "address": {"street": "1 Main Street", "postcode": "12345", "floor": None},
        "items": [{"sku": f"tea-{number}", "quantity": 2} for number in range(5)],
        "speed": "fast",
        "note": None,
    }
)


def seconds(work: Callable[[], object], times: int) -> float:
    started = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - started) / times


def row(label: str, unit: float, times: int, *candidates: Callable[[], object]) -> None:
    """The candidates take turns, and a figure is the lower quartile of its rounds."""
    rounds = [[seconds(candidate, times) for candidate in candidates] for _ in range(ROUNDS)]
    figures = [f"{quantiles(column)[0] / unit:.1f}" for column in zip(*rounds, strict=True)]
    print(f"| {label} | {' | '.join(figures)} |")


def main() -> None:
    ours = [tool(order, name=f"order_{number}") for number in range(TOOLS)]
    theirs = [pydantic_ai.Tool(order, name=f"order_{number}").function_schema for number in range(TOOLS)]
    bound = bind("openai-responses", ours, strict=True)
    assert all(declaration["strict"] for declaration in bound.declarations)
    assert bound.call("1", "order_0", ARGUMENTS).run().value == order(**theirs[0].validator.validate_json(ARGUMENTS))

    print("| | `standard_tool` | pydantic-ai |\n|---|--:|--:|")
    row(
        f"Declaring {TOOLS} tools, ms",
        1e-3,
        1,
        lambda: bind("openai-responses", ours, strict=True).declarations,
        lambda: [OpenAIJsonSchemaTransformer(schema.json_schema, strict=True).walk() for schema in theirs],
    )
    row(
        "Decoding one call, µs",
        1e-6,
        100,
        lambda: bound.call("1", "order_0", ARGUMENTS).arguments,
        lambda: theirs[0].validator.validate_json(ARGUMENTS),
    )


if __name__ == "__main__":
    main()
