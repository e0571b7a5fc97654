"""Times the package in OpenAI's strict mode, beside pydantic, pydantic-ai and OpenAI's SDK. See `scripts/bench`."""

import json
import time
from collections.abc import Callable
from itertools import pairwise
from statistics import quantiles
from typing import Annotated, Any, Literal

import httpx
import openai
import pydantic_ai
from pydantic import BaseModel, Field
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

from standard_tool import Bound, bind, fit, tool
from standard_tool.pydantic_ai import to_pydantic_ai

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


def call_with(items: int) -> dict[str, Any]:
    arguments = {
        "customer": "Ada",
        "address": {"street": "1 Main Street", "postcode": "12345", "floor": 2},
        "items": [{"sku": f"earl-grey-tea-{number}", "quantity": 2} for number in range(items)],
        "speed": "fast",
        "note": None,
    }
    return {"type": "function_call", "id": "1", "call_id": "1", "name": "order", "arguments": json.dumps(arguments)}


def seconds(work: Callable[[], object], times: int) -> float:
    started = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - started) / times


def row(label: str, unit: float, times: int, *candidates: Callable[[], object]) -> None:
    """The candidates take turns, and a figure is the lower quartile of its rounds."""
    rounds = [[seconds(candidate, times) for candidate in candidates] for _ in range(ROUNDS)]
    ours, theirs = (quantiles(column)[0] / unit for column in zip(*rounds, strict=True))
    print(f"| {label} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |")


def declaring() -> None:
    ours = [tool(order, name=f"order_{number}") for number in range(TOOLS)]
    theirs = [pydantic_ai.Tool(order, name=f"order_{number}").function_schema for number in range(TOOLS)]
    row(
        f"Declaring {TOOLS} tools, beside pydantic-ai, ms",
        1e-3,
        1,
        lambda: bind("openai-responses", ours, strict=True).declarations,
        lambda: [OpenAIJsonSchemaTransformer(schema.json_schema, strict=True).walk() for schema in theirs],
    )


def answering(bound: Bound, size: str, items: int) -> None:
    reply: dict[str, Any] = {"status": "completed", "output": [call_with(items)]}
    validator = pydantic_ai.Tool(order).function_schema.validator

    def by_hand() -> list[object]:
        results = ((call, order(**validator.validate_json(call["arguments"]))) for call in reply["output"])
        return [{"type": "function_call_output", "call_id": c["call_id"], "output": json.dumps(r)} for c, r in results]

    assert bound.answer(reply) == by_hand()
    row(
        f"`answer` with {size}, beside pydantic by hand, µs",
        1e-6,
        1 + 500 // items,
        lambda: bound.answer(reply),
        by_hand,
    )


def running() -> None:
    arguments = call_with(2200)["arguments"]

    async def model(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
        last: Any = messages[-1].parts[-1]
        return ModelResponse([ToolCallPart("order", arguments) if len(messages) == 1 else TextPart(str(last.content))])

    fitted = to_pydantic_ai(fit("openai-responses", [tool(order)], strict=True))
    ours, theirs = (pydantic_ai.Agent(FunctionModel(model), tools=tools) for tools in (fitted, [order]))
    assert ours.run_sync("Go.").output == theirs.run_sync("Go.").output == "2200"
    label = "A run of pydantic-ai with 100 KB, beside its own tools, ms"
    row(label, 1e-3, 3, lambda: ours.run_sync("Go."), lambda: theirs.run_sync("Go."))


def streaming(bound: Bound) -> None:
    call = call_with(400)
    text, place = call["arguments"], {"item_id": "1", "output_index": 0}
    cuts = [len(text) * number // 2000 for number in range(2001)]
    events: list[dict[str, Any]] = [
        {"type": "response.created", "response": {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": call | {"arguments": ""}},
        *({"type": "response.function_call_arguments.delta", "delta": text[a:b]} | place for a, b in pairwise(cuts)),
        {"type": "response.output_item.done", "output_index": 0, "item": call},
        {"type": "response.completed", "response": {"status": "completed", "output": [call]}},
    ]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    transport = httpx.MockTransport(lambda _: httpx.Response(200, text=body))
    http: Any = httpx.Client(transport=transport)
    responses = openai.OpenAI(api_key="none", base_url="http://127.0.0.1:9", http_client=http).responses

    def pushed() -> object:
        stream = bound.stream()
        for event in responses.create(model="gpt-5", input="Go.", stream=True):
            stream.push(event)
        return stream.finish()["output"]

    def fed() -> object:
        stream = bound.stream()
        with responses.with_streaming_response.create(model="gpt-5", input="Go.", stream=True) as response:
            for piece in response.iter_bytes():
                stream.feed(piece)
        return stream.finish()["output"]

    def theirs() -> object:
        with responses.stream(model="gpt-5", input="Go.") as stream:
            return stream.get_final_response()

    assert pushed() == fed() == [call]
    row("A stream of 2,000 events by `push`, beside OpenAI's `responses.stream`, ms", 1e-3, 1, pushed, theirs)
    row("The same by `feed`, ms", 1e-3, 1, fed, theirs)


def main() -> None:
    bound = bind("openai-responses", [tool(order)], strict=True)
    print("| | `standard_tool` | The peer | Ratio |\n|---|--:|--:|--:|")
    declaring()
    answering(bound, "350 bytes", 5)
    answering(bound, "100 KB", 2200)
    running()
    streaming(bound)


if __name__ == "__main__":
    main()
