import asyncio
import json
import signal
import subprocess
import sys
import threading
from typing import Annotated, get_args

import pytest
from pydantic import AfterValidator, BaseModel
from support import PAIRS, PNG, claude_calls, contents, error_of, tally

from standard_tool import (
    Attachment,
    BindError,
    Media,
    OutputError,
    Provider,
    ResponseError,
    Tool,
    ToolError,
    bind,
    fit,
    output,
    tool,
)


def even(n):
    if n % 2:
        raise ValueError("must be even")
    return n


@tool(name="pairs.count")
def count_pairs(socks: dict[str, Annotated[int, AfterValidator(even)]]) -> int:
    return sum(socks.values()) // 2


ODD = {"socks": [{"key": "red", "value": 2}, {"key": "blue", "value": 3}]}


def test_the_type_of_providers_lists_those_that_there_are():
    with pytest.raises(ValueError, match=f"the providers are {', '.join(get_args(Provider))}$"):
        bind("openai", [])


def test_each_call_gets_its_own_result():
    @tool
    async def fails():
        raise OSError("no file \udc80")

    claude = bind("anthropic", [tally, fails], strict=True)
    reply = claude_calls(("tally", PAIRS), ("fails", {}), ("taly", {}), ("tally", {}), ("tally", {"votes": []}))
    for results in claude.answer(reply), asyncio.run(claude.answer_async(reply)):
        added, failed, unknown, refused, empty = contents(results)
        assert (added, failed, empty) == ("5", "no file \\udc80", "0")
        assert "`tally`" in unknown
        assert refused.startswith("input validation failed: votes: ")


def test_a_validator_s_refusal_has_the_paths_that_the_model_wrote():
    claude = bind("anthropic", [count_pairs], strict=True)
    name = claude.declaration("pairs.count")["name"]
    outcome = claude.call("1", name, json.dumps(ODD)).run()
    expected = "input validation failed: socks.1.value: must be even"
    assert [str(outcome.error)] == contents(claude.results([outcome])) == [expected]
    (fitted,) = fit("anthropic", [count_pairs], strict=True)
    assert (fitted.name, str(error_of(fitted, ODD))) == (name, expected)


def test_a_call_can_be_validated_before_anyone_is_asked():
    claude = bind("anthropic", [count_pairs, tally], strict=True)
    odd = claude.call("1", claude.declaration("pairs.count")["name"], json.dumps(ODD))
    assert odd.error is None
    expected = "input validation failed: socks.1.value: must be even"
    assert str(odd.validate().error) == expected
    good = claude.call("2", "tally", PAIRS).validate()
    assert contents(claude.results([odd.run(), good.run()])) == [expected, "5"]


def test_approval():
    claude = bind("anthropic", [tally], strict=True)
    first, second, third, fourth = claude.calls(claude_calls(*[("tally", PAIRS)] * 4))
    assert (first.id, first.definition, first.arguments) == ("id0", tally, {"votes": {"tea": 2, "coffee": 3}})
    outcomes = [
        fourth.finish(ToolError("later", kind="unavailable")),
        third.finish({"cached": "é"}),
        second.deny("ask first"),
        first.with_arguments({"votes": {"tea": 1}}).run(),
    ]
    assert outcomes[2].error.kind == "denied"
    assert contents(claude.results(outcomes)) == ["1", "the call was denied: ask first", '{"cached":"é"}', "later"]
    for call in first, second:
        with pytest.raises(RuntimeError, match="used up"):
            call.run()


def test_a_call_that_was_cut_never_runs():
    claude = bind("anthropic", [tally])
    reply = claude_calls(("tally", {"votes": {}}), stop="max_tokens")
    assert (claude.ending(reply).kind, claude.ending(reply).reason) == ("cut", "max_tokens")
    (call,) = claude.calls(reply)
    assert "cut short" in str(call.with_arguments({"votes": {}}).run().error)


def test_what_is_no_reply_is_an_error():
    claude = bind("anthropic", [tally])
    with pytest.raises(ResponseError, match="Overloaded"):
        claude.answer({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
    with pytest.raises(ResponseError):
        claude.answer("<html>")
    with pytest.raises(ResponseError):
        claude.stream().finish()
    with pytest.raises(TypeError, match="JSON has no `object`"):
        claude.answer(object())


def test_a_reply_may_be_the_body_itself():
    claude = bind("anthropic", [tally], strict=True)
    body = json.dumps(claude_calls(("tally", PAIRS)))
    for reply in body, body.encode(), body.encode("utf-8-sig"):
        assert contents(claude.answer(reply)) == ["5"]
    assert claude.call("1", "tally", '{"votes": {"\ud800": 1}}').error.kind == "invalid_input"


def test_options():
    some = bind("anthropic", [tally, count_pairs], strict_if=lambda tool: tool is tally)
    assert [entry.get("strict", False) for entry in some.declarations] == [True, False]
    assert ("tally", "rewritten") in [(finding.tool, finding.kind) for finding in some.report]
    quoted = {"votes": {"a": "1"}}
    assert bind("anthropic", [tally]).call("1", "tally", quoted).run().value == 1
    assert bind("anthropic", [tally], repair=False).call("1", "tally", quoted).error.kind == "invalid_input"
    with pytest.raises(BindError) as caught:
        bind("anthropic", [tally, count_pairs], tool_limit=1)
    assert caught.value.kind == "too_many_tools"
    with pytest.raises(ValueError, match="two tools are named `tally`"):
        fit("anthropic", [tally, tally])
    with pytest.raises(TypeError, match="through `tool`"):
        bind("anthropic", [even])


def test_tool_choice():
    openai = bind("openai-responses", [tally, count_pairs])
    assert openai.tool_choice("required") == "required"
    assert openai.tool_choice(tool="pairs.count")["name"] == openai.declarations[1]["name"] != "pairs.count"
    assert openai.tool_choice("required", subset=["tally", "pairs.count"])["mode"] == "required"
    assert openai.tool_choice(subset=["tally"])["mode"] == "auto"
    with pytest.raises(BindError, match="no way to allow only some"):
        bind("anthropic", [tally]).tool_choice(subset=["tally"])
    with pytest.raises(ValueError, match="tool='tally'"):
        openai.tool_choice("tally")


def test_a_root_that_is_no_object_is_wrapped():
    total = Tool.from_schema("total", "", {"type": "array"}, lambda numbers, _: sum(numbers))
    assert fit("anthropic", [total])[0].execute({"input": [1, 2]}) == 3


def test_media():
    @tool
    def chart() -> Media[int]:
        return Media(1, [Attachment(PNG, "image/png"), Attachment(b"%PDF-1.7", "application/pdf")], text="A chart.")

    assert chart.output_schema == {"type": "integer"}
    (blocks,) = contents(bind("anthropic", [chart]).answer(claude_calls(("chart", {}))))
    assert [block["type"] for block in blocks] == ["text", "image", "document"]
    assert blocks[0]["text"] == "A chart."
    assert "base64" not in str(bind("anthropic", [chart], media=False).answer(claude_calls(("chart", {}))))


class Drawer(BaseModel):
    socks: dict[str, Annotated[int, AfterValidator(even)]]


def chat_answer(value, reason="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": json.dumps(value)}, "finish_reason": reason}]}


def test_structured_output():
    drawer = output("openai-chat", Drawer, strict=True)
    assert drawer.parse(chat_answer({"socks": ODD["socks"][:1]})) == Drawer(socks={"red": 2})
    for reply, kind, words in [
        (chat_answer(ODD), "invalid", r"socks\.1\.value: must be even"),
        (chat_answer({}), "invalid", "socks"),
        (chat_answer({"socks": []}, "length"), "cut", "cut short"),
    ]:
        with pytest.raises(OutputError, match=words) as caught:
            drawer.parse(reply)
        assert caught.value.kind == kind
    assert output("openai-chat", list[int]).parse(chat_answer({"result": [1]})) == [1]
    with pytest.raises(OutputError, match="at most 5"):
        output("openai-chat", {"type": "integer", "maximum": 5}).parse(chat_answer({"result": 6}))


def test_a_request_keeps_what_it_had():
    client = object()
    request = output("openai-responses", Drawer).apply({"text": {"verbosity": "low"}, "client": client})
    assert request["client"] is client
    assert (request["text"]["verbosity"], request["text"]["format"]["type"]) == ("low", "json_schema")


def test_calls_run_side_by_side_up_to_the_limit():
    running, most = 0, 0
    both = threading.Barrier(2, timeout=30)

    @tool
    async def wait():
        nonlocal running, most
        running += 1
        most = max(most, running)
        await asyncio.sleep(0)
        running -= 1

    @tool
    def meet():
        both.wait()
        return "met"

    claude = bind("anthropic", [wait, meet], concurrency=3)
    claude.answer(claude_calls(*[("wait", {})] * 5))
    assert most == 3
    assert contents(asyncio.run(claude.answer_async(claude_calls(("meet", {}), ("meet", {}))))) == ["met", "met"]


def test_cancelling_ends_the_running_calls_and_starts_no_more():
    events = []

    async def main():
        started = asyncio.Event()

        @tool
        async def hang():
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                events.append("ended")

        claude = bind("anthropic", [hang], concurrency=2)
        answering = asyncio.create_task(claude.answer_async(claude_calls(*[("hang", {})] * 3)))
        await started.wait()
        answering.cancel()
        with pytest.raises(asyncio.CancelledError):
            await answering
        assert events == ["ended", "ended"]

    asyncio.run(main())


def test_a_sync_answer_within_a_loop_runs_nothing():
    ran = []

    @tool
    def first():
        ran.append(1)

    @tool
    async def second(): ...

    async def main():
        bind("anthropic", [first, second]).answer(claude_calls(("first", {}), ("second", {})))

    with pytest.raises(RuntimeError, match="await answer_async"):
        asyncio.run(main())
    assert not ran


INTERRUPTED = """
import asyncio, signal, time
from standard_tool import bind, tool

signal.signal(signal.SIGINT, signal.default_int_handler)

@tool
{define} hang():
    try:
        print("started", flush=True)
        {sleep}(600)
    finally:
        print("cleaned up")

use = dict(type="tool_use", id="1", name="hang", input=dict())
bind("anthropic", [hang]).answer(dict(role="assistant", content=[use]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize(("define", "sleep"), [("def", "time.sleep"), ("async def", "await asyncio.sleep")])
def test_ctrl_c(define, sleep):
    program = [sys.executable, "-c", INTERRUPTED.format(define=define, sleep=sleep)]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "started\n"
            child.send_signal(signal.SIGINT)
            printed, complaint = child.communicate(timeout=60)
        finally:
            child.kill()
    assert printed.strip() == "cleaned up"
    assert complaint.endswith("KeyboardInterrupt\n")


def test_no_framework_or_sdk_is_imported():
    program = "import standard_tool, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "standard_tool._native" in modules
    assert not {"agents", "langchain_core", "openai", "pydantic_ai"} & set(modules)
