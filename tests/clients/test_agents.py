"""Google's ADK and the Claude Agent SDK take Python's tools in their MCP form."""

import asyncio
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import shop
from claude_agent_sdk import ClaudeAgentOptions, query
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools.mcp_tool import McpToolset, StdioConnectionParams
from google.genai import types
from mcp import StdioServerParameters
from mcp.server import Server

from standard_tool.mcp import add_tools


def test_adk():
    results = []

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            answer = llm_request.contents[-1].parts[0].function_response
            results.extend([answer.response] if answer else [])
            part = types.Part(text="Done.") if answer else types.Part.from_function_call(name="find", args={"order": 7})
            yield LlmResponse(content=types.Content(role="model", parts=[part]))

    async def main():
        line = ["-m", "standard_tool", "shop:tools", "serve", "--to", "gemini"]
        server = StdioServerParameters(command=sys.executable, args=line, env=dict(os.environ))
        toolset = McpToolset(connection_params=StdioConnectionParams(server_params=server, timeout=60))
        agent = LlmAgent(name="shop", model=Scripted(model="scripted"), tools=[toolset])
        await InMemoryRunner(agent).run_debug("Go.", quiet=True)
        await toolset.close()

    asyncio.run(main())
    assert results[0]["structuredContent"] == {"order": 7, "tenant": "acme"}


class Claude(BaseHTTPRequestHandler):
    """Calls `find`, and then repeats its result."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
        results = [block for block in blocks if block["type"] == "tool_result"]
        block = {"type": "tool_use", "id": "toolu_1", "name": "mcp__shop__find", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": '{"order": 7}'}
        if results or not request.get("tools"):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": f"It says {results}"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(blocks)}", "model": "scripted", "role": "assistant", "content": [], "usage": usage}
        events = {
            "message_start": {"message": message},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "tool_use" if "id" in block else "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for name, event in events.items():
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **event})}\n\n".encode())


def test_claude_agent_sdk(tmp_path, monkeypatch):
    path = os.environ["PATH"]
    for name in list(os.environ):
        monkeypatch.delenv(name)

    async def main(url):
        env = {
            "PATH": path,
            "HOME": str(tmp_path),
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        servers = {"shop": {"type": "sdk", "name": "shop", "instance": add_tools(Server("shop"), shop.tools)}}
        options = ClaudeAgentOptions(mcp_servers=servers, allowed_tools=["mcp__shop"], tools=[], env=env, cwd=tmp_path)
        return [message async for message in query(prompt="Go.", options=options)][-1].result

    with ThreadingHTTPServer(("127.0.0.1", 0), Claude) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert '{"order":7,"tenant":"acme"}' in asyncio.run(main(f"http://127.0.0.1:{server.server_port}"))
        server.shutdown()
