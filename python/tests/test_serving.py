"""Python's tools as commands and MCP servers, and servers as Python's tools."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import cloudpickle
import fastmcp
import mcp
import pytest
import shop
from mcp.server import MCPServer, Server
from support import tally

from standard_tool import Context, FromContext, ToolError, from_config, from_mcp, from_openapi, tool
from standard_tool.mcp import add_tools

HERE = Path(__file__).parent
SHOP = [sys.executable, "-m", "standard_tool", "shop:tools"]


@pytest.fixture(autouse=True)
def importable(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", f"{HERE}{os.pathsep}{HERE.parent}")
    monkeypatch.setenv("STANDARD_TOOL_HOME", str(tmp_path))


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)


def until(test):
    deadline = time.monotonic() + 30
    while not test():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("program", [SHOP, [sys.executable, str(HERE / "shop.py")]])
def test_commands(program):
    called = run(*program, "call", "find", "order=7")
    assert (json.loads(called.stdout), called.stderr) == ({"order": 7, "tenant": "acme"}, "a stray line\n")
    assert run(*program, "call", "find", "order=x").returncode == 2
    assert "refunded" not in run(*program, "call", "refund", "order=7").stdout
    listed = json.loads(run(*program, "list", "--json").stdout)["tools"][0]
    assert (list(listed["inputSchema"]["properties"]), listed["annotations"]) == (["order"], {"readOnlyHint": True})


@pytest.mark.parametrize(("name", "words"), [("shop", "name the tools"), ("shp:a", "no module"), ("shop:a", "no set")])
def test_a_wrong_name_is_explained(name, words):
    ran = run(*SHOP[:3], name, "list")
    assert (ran.returncode, words in ran.stderr) == (2, True)


def test_ctrl_c_cancels_a_call(tmp_path):
    mark = tmp_path / "mark"
    with subprocess.Popen([*SHOP, "call", "hang", f"mark={mark}"], stderr=subprocess.PIPE, text=True) as child:
        until(mark.exists)
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.communicate(timeout=30)[1]
    assert (child.returncode, mark.read_text()) == (130, "cancelled")


def test_the_form_is_served():
    with subprocess.Popen([*SHOP, "ui", "--http", "0"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        url = next(word for line in child.stdout for word in line.decode().split() if word.startswith("http://"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            assert b"<html" in page.read()
        child.terminate()


def test_from_mcp_calls_cancels_and_leaves_no_child(tmp_path):
    mark, reports = tmp_path / "mark", []
    with from_mcp([*SHOP, "serve"]) as theirs:
        tools = theirs.prefixed("x_").merge([tally])
        assert tools.execute("x_find", {"order": 7}) == {"order": 7, "tenant": "acme"}
        assert tools.execute("x_count", {}, Context(on_progress=reports.append)) == 7
        assert reports[0].message == "half"
        assert tools["x_leave"].meta["destructive"] is True
        with pytest.raises(ToolError, match="order: must be an integer"):
            tools.execute("x_find", {"order": "x"})
        with pytest.raises(ToolError, match="9"):
            tools.execute("x_leave")

        async def cancel():
            call = asyncio.create_task(tools.execute_async("x_hang", {"mark": str(mark)}))
            await asyncio.to_thread(until, lambda: mark.exists() and mark.read_text())
            pid = int(mark.read_text())
            call.cancel()
            await asyncio.to_thread(until, lambda: mark.read_text() == "cancelled")
            return pid

        pid = asyncio.run(cancel())
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    with pytest.raises(ToolError) as caught:
        tools.execute("x_find", {"order": 7})
    assert caught.value.kind == "unavailable"


def test_ctrl_c_while_a_server_starts_leaves_no_child(tmp_path):
    mark = tmp_path / "mark"
    # A shell starts a background job with SIGINT ignored.
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += f"import standard_tool\nwith standard_tool.from_mcp(['sh', '-c', 'echo $$ > {mark}; exec sleep 99']): pass"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as child:
        until(lambda: mark.exists() and mark.read_text())
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
    until(lambda: run("ps", "-o", "stat=", "-p", mark.read_text().strip()).stdout.strip()[:1] in ("", "Z"))


def test_from_config(tmp_path):
    entry = {"command": SHOP[0], "args": [*SHOP[1:], "serve"], "env": {"PYTHONPATH": "${PYTHONPATH}"}}
    file = tmp_path / "mcp.json"
    file.write_text(json.dumps({"mcpServers": {"shop": entry, "gone": {"command": "false"}}}), encoding="utf-16")

    async def main():
        async with from_config(file) as tools:
            return await tools.execute_async("shop_find", {"order": 7})

    with pytest.warns(UserWarning, match="server `gone`"):
        assert asyncio.run(main())["order"] == 7
    with pytest.raises(ConnectionError, match="gone"), from_config(file, servers=["gone"]):
        pass


def test_from_openapi():
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps([self.path, self.headers["x-team"]]).encode())

    parameter = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    document = {"openapi": "3.1.0", "paths": {"/pets/{id}": {"get": {"operationId": "pet", "parameters": [parameter]}}}}
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request).start()
        tools = from_openapi(document, base_url=f"http://127.0.0.1:{server.server_port}", headers={"x-team": "a"})
        assert tools.execute("pet", {"id": "a b"}) == ["/pets/a%20b", "a"]


def own() -> str:
    return "the server's own"


def with_own(server):
    server.tool()(own)
    return server


SERVERS = {
    "FastMCP": lambda: add_tools(with_own(fastmcp.FastMCP("shop")), shop.tools),
    "MCPServer": lambda: add_tools(with_own(MCPServer("shop")), shop.tools),
    "Server": lambda: add_tools(add_tools(Server("shop"), [tool(own)]), shop.tools),
    "serve": lambda: mcp.StdioServerParameters(command=SHOP[0], args=[*SHOP[1:], "serve"], env=dict(os.environ)),
}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("kind", SERVERS)
def test_a_server_validates_reports_and_asks(kind, mode):
    answers, questions, reports = ["decline", "accept"], [], []

    async def ask(context, params):
        questions.append(params.message)
        return mcp.types.ElicitResult(action=answers.pop(0))

    async def report(done, total, message):
        reports.append(message)

    async def main():
        server = SERVERS[kind]()
        server = server._mcp_server if kind == "FastMCP" else server
        async with mcp.Client(server, mode=mode, elicitation_callback=ask) as client:

            async def text(name, **arguments):
                result = await client.call_tool(name, arguments, progress_callback=report)
                return result.is_error, result.content[0].text

            listed = {each.name: each for each in (await client.list_tools()).tools}
            assert list(listed["find"].input_schema["properties"]) == ["order"]
            assert kind == "serve" or await text("own") == (False, "the server's own")
            assert await text("find", order=7) == (False, '{"order":7,"tenant":"acme"}')
            assert await text("find") == (True, "input validation failed: order: is required")
            assert await text("count") == (False, "7")
            assert await text("refund", order=7) == (True, "the call was not approved, so it did not run")
            assert await text("refund", order=7) == (False, "refunded 7")
        async with mcp.Client(server, mode=mode) as client:
            assert (await client.call_tool("refund", {"order": 7})).is_error

    asyncio.run(main())
    assert questions == ['Run `refund` with these arguments?\n{\n  "order": 7\n}'] * 2
    assert "half" in reports


def test_an_approval_works_once_and_for_its_own_arguments():
    async def ask(context, params):
        raise AssertionError

    async def main():
        async with mcp.Client(SERVERS["Server"](), elicitation_callback=ask) as client:

            async def call(order, state=None):
                answers = {"approval": mcp.types.ElicitResult(action="accept")}
                return await client.session.call_tool(
                    "refund", {"order": order}, input_responses=answers, request_state=state, allow_input_required=True
                )

            moved = await call(8, (await call(7)).request_state)
            assert (await call(8, moved.request_state)).content[0].text == "refunded 8"
            assert (await call(8, moved.request_state)).request_state

    asyncio.run(main())


def test_a_tool_passes_for_its_function():
    @tool
    async def double(n: int) -> int:
        """Doubles."""
        return n * 2

    @tool
    def whoami(user: FromContext[str]) -> str:
        return user

    async def main(server):
        for each in (tally, double):
            server.tool()(each)
        async with mcp.Client(getattr(server, "_mcp_server", server)) as client:
            assert (await client.call_tool("tally", {"votes": {"a": 2}})).content[0].text == "2"
            assert (await client.call_tool("double", {"n": 2})).content[0].text == "4"
        with pytest.raises(TypeError, match="FromContext"):
            server.tool()(whoami)

    asyncio.run(main(fastmcp.FastMCP("a")))
    asyncio.run(main(MCPServer("a")))
    assert cloudpickle.loads(cloudpickle.dumps(double)).execute({"n": 2}) == 4


def test_cloudpickle_sends_a_tool_of_main(tmp_path):
    file = tmp_path / "tool.pickle"
    code = "import cloudpickle, standard_tool\n@standard_tool.tool\ndef f(n: int): return n + 1\n"
    assert run(sys.executable, "-c", f"{code}open({str(file)!r}, 'wb').write(cloudpickle.dumps(f))").stderr == ""
    assert cloudpickle.loads(file.read_bytes()).execute({"n": 1}) == 2
