"""Runs every Python sample of the manual. One that prints says what, in a comment on the same line."""

import importlib
import inspect
import os
import re
import runpy
import sys
from pathlib import Path

import pytest
from conftest import response
from support import PAIRS

import standard_tool

ROOT = Path(__file__).parents[2]


def samples():
    for page in "README.md", "python/README.md", "docs/python.md", "docs/recipes.md":
        text = (ROOT / page).read_text(encoding="utf-8")
        found = list(re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
        assert found, page
        for sample in found:
            yield pytest.param(sample[1], id=f"{page}:{len(text[: sample.start()].splitlines()) + 1}")


def completed(reply):
    return {"type": "response.completed", "response": reply}


@pytest.mark.parametrize("code", list(samples()))
def test_sample(code, model, tmp_path, capsys, monkeypatch):
    # A sample's `votes` is the first one's tool.
    monkeypatch.setitem(sys.modules, "votes", sys.modules["support"])
    monkeypatch.setenv("PATH", os.environ["BIN"], prepend=os.pathsep)
    is_streamed_loop = "stream=True" in code and "replay(" in code
    if is_streamed_loop:
        model.will_call("get_order", {"id": 1003})
        delta = {"type": "response.output_text.delta", "delta": "It is pending."}
        text = {"type": "output_text", "text": delta["delta"]}
        answer = response({"type": "message", "role": "assistant", "content": [text]})
        model.script = [[completed(model.script[0])], [delta, completed(answer)]]
    elif "stream=True" in code:
        delta = {"type": "response.output_text.delta", "delta": "Hello"}
        model.script = [[delta, completed(response())]]
    elif "output(" in code:
        text = {"type": "output_text", "text": '{"lines": [{"key": "tea", "value": 2}]}'}
        model.script = [response({"type": "message", "role": "assistant", "content": [text]})]
    else:
        model.will_call("tally", PAIRS)
    (tmp_path / "sample.py").write_text(code, encoding="utf-8")
    runpy.run_path(str(tmp_path / "sample.py"))

    promised = re.findall(r"print\(.*\)  # (.*)", code)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised
    if is_streamed_loop:
        assert "pending" in model.results[0]


def test_every_public_name_is_in_the_manual():
    page, names = (ROOT / "docs/python.md").read_text(encoding="utf-8"), []
    for module in "", ".langchain", ".mcp", ".openai_agents", ".pydantic_ai":
        names += importlib.import_module(f"standard_tool{module}").__all__
    for kind in filter(inspect.isclass, map(vars(standard_tool).get, standard_tool.__all__)):
        names += [
            f"{kind.__name__}.{name}" for name in vars(kind) if name[0] != "_" and not hasattr(kind.__base__, name)
        ]
    assert "Context.get" in names
    assert [name for name in names if not re.search(rf"`{re.escape(name)}\b", page)] == []
