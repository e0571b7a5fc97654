"""What is Python's own about sets. `test_stages.py` has the stages."""

import asyncio
import json
import threading
import traceback
from datetime import datetime

import httpx
import pytest
import shop
from support import PAIRS, PNG, claude_calls, contents, error_of, tally

from standard_tool import Attachment, CallId, Context, FromContext, Media, ToolError, ToolSet, bind, fit, tool


def test_a_bound_set_shows_layers_refused_calls_and_ids():
    log = []

    def audit(call, next):
        log.append((str(call.context.get(CallId)), threading.current_thread()))
        return next(call)

    bound = bind("anthropic", ToolSet([tally]).around(audit), strict=True)
    results = contents(bound.answer(claude_calls(("tally", PAIRS), ("tally", {"votes": [{"key": "a", "value": "x"}]}))))
    assert results == ["5", 'input validation failed: votes.0.value: must be an integer, got "x"']
    assert log == [("id0", threading.current_thread()), ("id1", threading.current_thread())]


def test_pydantic_has_its_say_and_the_schema_is_the_tools():
    @tool
    def year(at: datetime) -> int:
        return at.year

    tools = ToolSet([year])
    assert tools.execute("year", {"at": "2027-01-02T03:04"}) == 2027
    assert error_of(tools["year"], {"at": "soon"}).issues[0].path == ("at",)
    assert tools["year"].input_schema == year.input_schema
    assert fit("openai-responses", ToolSet([tally]), strict=True)[0].execute(PAIRS) == 5


@pytest.mark.parametrize("wrap", [list, ToolSet])
def test_approval_in_a_turn(wrap):
    @tool(needs_approval=True)
    def outer(context: Context) -> str:
        return shop.refund.execute({"order": 1}, context)

    bound = bind("anthropic", wrap([shop.refund, outer]))
    reply = claude_calls(("refund", {"order": 7}), ("outer", {}))
    assert [call.needs_approval for call in bound.calls(reply)] == [True, True]
    assert [call.run().error.kind for call in bound.calls(reply)] == ["denied", "denied"]
    refund, nested = (call.run_approved() for call in bound.calls(reply))
    assert (refund.value, "nobody to ask" in str(nested.error)) == ("refunded 7", True)

    async def agree(request):
        return request.arguments == {"order": 7}

    assert contents(bound.answer(reply, Context(on_approval=agree)))[0] == "refunded 7"
    assert error_of(shop.refund, {"order": 7}, Context(on_approval=lambda _: "no")).kind == "denied"


def test_search_and_defer():
    tools = ToolSet([tally, shop.refund])
    assert [each.name for each in tools.search("give a refund", 1)] == ["refund"]
    hidden = tools.searchable_except(lambda each: each.name == "tally")
    assert "refund" not in hidden
    (call,) = bind("anthropic", hidden).calls(
        claude_calls(("call_tool", {"name": "refund", "arguments": {"order": 7}}))
    )
    assert (call.tool, call.needs_approval, call.run_approved().value) == ("refund", True, "refunded 7")

    bound = bind("anthropic", [tally, shop.refund], defer=lambda each: each.name == "refund", local_search=True)
    assert bound.declaration("refund")["defer_loading"] is True
    assert "refund" in json.dumps(bound.answer(claude_calls(("search_tools", {"query": "refund"}))))


def test_an_exception_is_the_cause_unless_it_holds_a_secret():
    @tool
    def connect(dsn: str) -> None:
        raise OSError(dsn)

    tools = ToolSet([connect]).mask_errors()
    assert isinstance(error_of(tools["connect"], {"dsn": "here"}).__cause__, OSError)
    error = error_of(tools.pin_secret("dsn", "postgres://s3cret")["connect"])
    assert (str(error), str(error.__cause__), error.__context__) == ("the tool failed", "OSError: [hidden]", None)
    layered = ToolSet([connect]).pin_secret("dsn", "postgres://s3cret").around(lambda call, next: next(call))
    cause = error_of(layered["connect"]).__cause__
    assert (str(cause), cause.__traceback__) == ("OSError: [hidden]", None)
    assert cause.__notes__[-1].endswith("in connect")


def test_a_layer_retries_replaces_and_passes_a_context_and_media():
    attempts = []

    @tool
    def flaky(user: FromContext[str]) -> Media[dict[str, str]]:
        attempts.append(user)
        if len(attempts) == 1:
            raise ToolError("busy", kind="unavailable")
        return Media({"user": user}, [Attachment(PNG, "image/png")])

    def retry(call, next):
        call.context = call.context.with_values("ada")
        try:
            return next(call)
        except ToolError:
            result = next(call)
        result.value["user"] = "someone"
        return result

    assert ToolSet([flaky]).around(retry).execute("flaky") == Media({"user": "someone"}, [Attachment(PNG, "image/png")])
    assert attempts == ["ada", "ada"]


def test_a_timeout_and_a_layer_that_gives_up_cancel_the_handler(tmp_path):
    async def impatient(call, next):
        try:
            return await asyncio.wait_for(next(call), 0.2)
        except TimeoutError:
            await asyncio.sleep(0.1)
            return (tmp_path / "b").read_text()

    assert error_of(shop.tools.timeout(0.2)["hang"], {"mark": str(tmp_path / "a")}).kind == "timed_out"
    assert (tmp_path / "a").read_text() == "cancelled"
    assert shop.tools.around(impatient).execute("hang", {"mark": str(tmp_path / "b")}) == "cancelled"


def test_many_sync_layers_wait_at_once():
    barrier = threading.Barrier(50, timeout=30)
    tools = ToolSet([tally]).around(lambda call, next: (barrier.wait(), next(call))[1])

    async def main():
        return await asyncio.gather(*(tools.execute_async("tally", {"votes": {"a": n}}) for n in range(50)))

    assert asyncio.run(main()) == list(range(50))


def test_a_generators_yields_are_progress():
    reports = []
    assert shop.count.execute({}, Context(on_progress=reports.append)) == 7
    assert (reports[0].message, shop.count.output_schema) == ("half", {"type": "integer"})


def test_an_async_client_lasts_across_sync_turns(model):
    client, loops = httpx.AsyncClient(trust_env=False), set()

    @tool
    async def fetch() -> int:
        loops.add(asyncio.get_running_loop())
        return (await client.post(model.url, json={})).status_code

    model.script = [{}] * 3
    bound = bind("anthropic", [fetch])
    assert [contents(bound.answer(claude_calls(("fetch", {})))) for _ in range(3)] == [["200"]] * 3
    assert len(loops) == 1


@pytest.mark.parametrize("wrap", [list, ToolSet])
def test_arguments_that_are_edited_in_place_are_those_that_run(wrap):
    [call] = bind("anthropic", wrap([shop.refund])).calls(claude_calls(("refund", {"order": 1000})))
    call.arguments["order"] = 5
    assert "refunded 5" in call.run_approved().value


def test_no_cause_of_an_error_brings_a_secret_out():
    secret = "sk-live-0123456789"

    @tool
    def fetch(key: str) -> str:
        raise ToolError("upstream failed") from OSError(f"401 for {key}")

    tools = ToolSet([fetch]).pin_secret("key", secret)
    for each in tools, tools.mask_errors():
        shown = "".join(traceback.format_exception(error_of(each["fetch"], {})))
        assert "upstream failed" in shown and secret not in shown


def test_a_sync_caller_is_asked_on_its_own_thread():
    threads = []
    context = Context(on_approval=lambda _: threads.append(threading.current_thread()) is None)
    assert "refunded 7" in ToolSet([shop.refund]).timeout(30).execute("refund", {"order": 7}, context)
    assert threads == [threading.current_thread()]


def test_a_handler_that_timed_out_is_not_cut_off_at_exit():
    daemons = []

    @tool
    def pay() -> None:
        daemons.append(threading.current_thread().daemon)

    ToolSet([pay]).timeout(30).execute("pay")
    assert daemons == [False]
