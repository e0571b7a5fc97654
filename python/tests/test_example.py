"""The example agent, from a folder outside the checkout. scripts/check-wheels runs this on the built wheel."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import standard_tool

ROOT = Path(os.environ.get("ROOT") or Path(__file__).parents[2])


@pytest.mark.parametrize("mode", ["openai", "pydantic-ai"])
def test_the_example_agent(mode, model, tmp_path):
    model.will_call("search_tools", {"query": "find orders"})
    model.will_call("call_tool", {"name": "search_orders", "arguments": json.dumps({"customer": "another"})})
    model.will_call("refund", {"order": 1003})
    line = [sys.executable, shutil.copy(ROOT / "examples/agents/agent.py", tmp_path), mode]
    env = os.environ | {"PYTHONPATH": str(Path(standard_tool.__file__).parents[1])}
    server = [Path(os.environ["BIN"], "orders"), "serve"]
    ran = subprocess.run([*line, *server], input="y\n", capture_output=True, text=True, env=env, check=True)

    assert ran.stdout.endswith("? It says refunded order 1003 of Birch Cafe\n")
    assert ran.stderr.splitlines() == ["audit: search_orders", "audit: refund"]
    assert ("search_orders" in model.results[0], "Birch Cafe" in model.results[1]) == (True, True)
    assert "search_orders" not in model.declared
