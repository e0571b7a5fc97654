"""Prints a document's tools as fastmcp makes them, and on standard error the seconds that took once it was loaded."""

import asyncio
import json
import sys
import time
from pathlib import Path

import httpx2
import yaml
from fastmcp import FastMCP

started = time.perf_counter()
text = Path(sys.argv[1]).read_text()
document = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, yaml.CSafeLoader)
server = FastMCP.from_openapi(document, client=httpx2.AsyncClient(base_url="http://127.0.0.1:9"))
tools = [tool.to_mcp_tool().model_dump(mode="json", exclude_none=True) for tool in asyncio.run(server.list_tools())]
print(json.dumps({"tools": tools}))
print(time.perf_counter() - started, file=sys.stderr)
