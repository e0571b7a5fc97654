"""A turn through each official client. The SDK's own objects must give what the bare JSON gives."""

import json

import anthropic
import openai
import pytest
from conftest import response
from google import genai
from support import PAIRS, claude_calls, tally

from standard_tool import bind

ARGUMENTS = json.dumps(PAIRS)


def assembled(bound, events):
    stream = bound.stream()
    deltas = [delta for event in events for delta in stream.push(event)]
    assert [delta.tool for delta in deltas if delta.type == "call"] == ["tally"]
    return stream.finish()


def follow_up(bound, reply):
    assert bound.ending(reply).kind == "calls"
    return [*bound.replay(reply), *bound.answer(reply)]


@pytest.mark.parametrize("way", ["create", "parse", "stream"])
def test_openai_responses(model, way):
    reasoning = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}
    call = {"type": "function_call", "id": "fc", "call_id": "c", "name": "tally", "arguments": ARGUMENTS}
    whole = response(reasoning, call)
    events = [
        {"type": "response.output_item.added", "output_index": 1, "item": call | {"arguments": ""}},
        {"type": "response.completed", "response": whole},
    ]
    model.script = [events if way == "stream" else whole]
    bound, api = bind("openai-responses", [tally], strict=True), openai.OpenAI().responses
    request = {"model": "m", "input": "Count.", "tools": bound.declarations}
    reply = assembled(bound, api.create(**request, stream=True)) if way == "stream" else getattr(api, way)(**request)

    assert api.create(model="m", input=follow_up(bound, reply)).output_text == "It says 5"
    assert model.requests[0]["tools"] == bound.declarations
    assert model.requests[1]["input"] == follow_up(bound, whole)


@pytest.mark.parametrize("way", ["create", "parse", "stream"])
def test_openai_chat(model, way):
    call = {"id": "c", "type": "function", "function": {"name": "tally", "arguments": ARGUMENTS}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    whole = {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}
    delta = message | {"tool_calls": [call | {"index": 0}]}
    events = [{"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}]}]
    model.script = [events if way == "stream" else whole, whole]
    bound, api = bind("openai-chat", [tally], strict=True), openai.OpenAI().chat.completions
    request = {"model": "m", "messages": [], "tools": bound.declarations}
    reply = assembled(bound, api.create(**request, stream=True)) if way == "stream" else getattr(api, way)(**request)

    api.create(model="m", messages=follow_up(bound, reply))
    turn, result = model.requests[1]["messages"]
    assert turn["tool_calls"] == [call]
    assert "parsed" not in turn
    assert result == {"role": "tool", "tool_call_id": "c", "content": "5"}


@pytest.mark.parametrize("way", ["create", "events", "final"])
def test_anthropic(model, way):
    whole = claude_calls(("tally", PAIRS))
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = [
        {"type": "message_start", "message": whole | {"content": [], "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": whole["content"][0] | {"input": {}}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": ARGUMENTS}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    ]
    model.script = [whole if way == "create" else events, whole]
    bound = bind("anthropic", [tally], strict=True)
    api = anthropic.Anthropic(base_url=model.url, api_key="unused").messages
    request = {"model": "m", "max_tokens": 9, "messages": [], "tools": bound.declarations}
    if way == "create":
        reply = api.create(**request)
    else:
        with api.stream(**request) as stream:
            reply = assembled(bound, stream) if way == "events" else stream.get_final_message()

    api.create(**request | {"messages": follow_up(bound, reply)})
    assert model.requests[0]["tools"] == bound.declarations
    assert model.requests[1]["messages"] == follow_up(bound, whole)
    assert model.requests[1]["messages"][1]["content"][0]["content"] == "5"


@pytest.mark.parametrize("way", ["whole", "stream"])
@pytest.mark.parametrize(("provider", "arguments"), [("gemini", {"votes": {"a_b": 5}}), ("gemini-openapi", PAIRS)])
def test_gemini(model, way, provider, arguments):
    part = {"functionCall": {"name": "tally", "args": arguments}, "thoughtSignature": "c2lnbmVk"}
    whole = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    model.script = [[whole] if way == "stream" else whole, whole]
    bound = bind(provider, [tally])
    client = genai.Client(api_key="unused", vertexai=False, http_options={"base_url": model.url})
    request = {"model": "m", "contents": "Count.", "config": {"tools": bound.declarations}}
    if way == "stream":
        reply = assembled(bound, client.models.generate_content_stream(**request))
    else:
        reply = client.models.generate_content(**request)

    client.models.generate_content(model="m", contents=follow_up(bound, reply))
    assert "votes" in json.dumps(model.requests[0]["tools"])
    turn, results = model.requests[1]["contents"]
    assert turn["parts"] == [part]
    assert results["parts"][0]["functionResponse"]["response"] == {"output": 5}
