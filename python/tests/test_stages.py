"""The table of cases that Rust and TypeScript run too."""

import asyncio
import json
from pathlib import Path

import pytest

from standard_tool import Context, Media, Tool, ToolError, ToolSet

TABLE = json.loads((Path(__file__).parents[2] / "tests/layers/stages.json").read_text(encoding="utf-8"))


def fail(arguments, context):
    raise OSError(f"cannot reach {arguments['dsn']}")


async def hang(arguments, context):
    await asyncio.Event().wait()


HANDLERS = {"echo": lambda arguments, context: arguments, "fail": fail, "hang": hang}


def outcome_of(case, is_async):
    log = []

    def audit(call, next):
        log.append([call.tool, call.arguments])
        try:
            return next(call)
        except ToolError as error:
            log.append(error.kind)
            raise

    def edit(key, value):
        async def layer(call, next):
            call.arguments[key] = value
            return await next(call)

        return layer

    def ask(request):
        log.append(["asked", request.tool, request.arguments])
        return case["approves"]

    steps = {
        "filter": lambda kept: tools.filter(lambda tool: tool.name == kept),
        "pin_with": lambda name: tools.pin_with(name, lambda context: context.require(str)),
        "searchable": lambda: tools.searchable_except(lambda tool: False),
        "audit": lambda: tools.around(audit),
        "edit": lambda *change: tools.around(edit(*change)),
        "timeout": lambda milliseconds: tools.timeout(milliseconds / 1000),
        "needs_approval": lambda: tools.needs_approval_if(lambda tool: True),
    }
    tools = ToolSet(
        Tool.from_schema(name, each["description"], each["inputSchema"], HANDLERS[each["does"]])
        for name, each in TABLE["tools"].items()
    )
    for step, *values in case["steps"]:
        tools = (steps.get(step) or getattr(tools, step))(*values)
    call = case["call"], case["arguments"], Context("initech", on_approval=ask if "approves" in case else None)
    try:
        value = asyncio.run(tools.execute_async(*call)) if is_async else tools.execute(*call)
    except ToolError as error:
        return {"kind": error.kind, "message": str(error), "log": log}
    return {"value": value.value if isinstance(value, Media) else value, "log": log}


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("case", TABLE["cases"], ids=lambda case: case["name"])
def test_case(case, is_async):
    assert outcome_of(case, is_async) == case["outcome"]
