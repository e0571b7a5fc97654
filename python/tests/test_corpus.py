"""Third-party data, from the folder that STANDARD_TOOL_CORPUS names, and the binary, from the one that BIN names."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import get_args

import pytest

from standard_tool import Provider, Tool, bind

CORPUS = Path(os.environ.get("STANDARD_TOOL_CORPUS", ""))
pytestmark = pytest.mark.skipif(
    "STANDARD_TOOL_CORPUS" not in os.environ and "CI" not in os.environ,
    reason="needs third-party data in STANDARD_TOOL_CORPUS",
)

STRICT = ["openai-responses", "openai-chat", "anthropic", "bedrock", "llama-cpp", "vllm"]
RECORDED = ["anthropic", "bedrock", "gemini", "gemini-interactions", "ollama", "openai-chat", "openai-responses"]


def echo(name, description, schema, meta=None):
    return Tool.from_schema(name, description, schema, lambda arguments, _: arguments, meta=meta)


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    """Each saved list with its tools, in parts that no provider finds too long."""
    folder, tools = tmp_path_factory.mktemp("lists"), {}
    for source in sorted((CORPUS / "tools").glob("*.json")):
        entries = json.loads(source.read_bytes())["tools"]
        for start in range(0, len(entries), 128):
            part, path = entries[start : start + 128], folder / f"{start}-{source.name}"
            path.write_text(json.dumps({"tools": part}))
            tools[path] = [
                echo(it["name"], it.get("description") or "", it["inputSchema"], it.get("_meta")) for it in part
            ]
    assert tools
    return tools


@pytest.mark.parametrize(
    ("provider", "strict"), [(name, False) for name in get_args(Provider)] + [(name, True) for name in STRICT]
)
def test_the_declarations_are_the_binary_s(lists, provider, strict):
    for path, tools in lists.items():
        command = [Path(os.environ["BIN"], "standard-tool"), "--from", path, "export", "--to", provider]
        exported = subprocess.run(command + ["--strict"] * strict, capture_output=True, check=True).stdout
        # As text, so that the order of the keys counts too.
        is_same = json.dumps(bind(provider, tools, strict=strict).declarations) == json.dumps(json.loads(exported))
        assert is_same, path.name


def records(provider, file):
    found = json.loads((CORPUS / "recorded" / provider / file).read_bytes())
    assert found
    for record in found:
        names = {call["name"] for call in record["expected_calls"]}
        # Bedrock takes no empty list of tools.
        yield record, bind(provider, [echo(name, "", {"type": "object"}) for name in names or ["unused"]])


def agrees(ours, recorded):
    """The corpus blanks a field like `user_id` in its expected calls."""
    if isinstance(ours, dict) and isinstance(recorded, dict):
        return ours.keys() == recorded.keys() and all(agrees(ours[key], recorded[key]) for key in ours)
    return ours == recorded or (recorded == "REDACTED" and isinstance(ours, str))


def check_calls(record, bound, reply):
    expected = record["expected_calls"]
    for call, wanted in zip(bound.calls(reply), expected, strict=True):
        assert (call.tool, call.id) == (wanted["name"], wanted["id"] or call.id), record["source"]
        is_cut = record.get("cut") and wanted is expected[-1]
        outcome = call.run()
        if is_cut or record["stop"] == "UNEXPECTED_TOOL_CALL" or isinstance(wanted["arguments"], str):
            assert outcome.error, record["source"]
        else:
            assert agrees(outcome.value, wanted["arguments"] or {}), record["source"]


@pytest.mark.parametrize("provider", RECORDED)
def test_each_whole_reply_gives_its_calls(provider):
    for record, bound in records(provider, "whole.json"):
        check_calls(record, bound, record["response"])


@pytest.mark.parametrize("provider", RECORDED)
def test_each_stream_gives_its_calls(provider):
    for record, bound in records(provider, "stream.json"):
        stream = bound.stream()
        text = record.get("sse") or record.get("ndjson") or ""
        body = text.encode() or base64.b64decode(record.get("eventstream_base64", ""))
        for start in range(0, len(body), 500):
            stream.feed(body[start : start + 500])
        for event in [] if body else record["events"]:
            stream.push(event)
        check_calls(record, bound, stream.finish())
