"""fastmcp's side of `scripts/bench --search`.

Standard input is {"tools": [..], "queries": [..]}. The output has each query's hits, and the times.
"""

import asyncio
import json
import logging
import sys
import time

from fastmcp.server.transforms.search import BM25SearchTransform
from fastmcp.tools import Tool


async def main() -> None:
    # It warns of each unusual name.
    logging.disable(logging.WARNING)
    job = json.load(sys.stdin.buffer)
    tools = [
        Tool(name=tool["name"], description=tool.get("description"), parameters=tool["inputSchema"])
        for tool in job["tools"]
    ]
    search = BM25SearchTransform(max_results=5)

    started = time.perf_counter()
    await search._search(tools, "")
    index = time.perf_counter() - started

    # Each search of fastmcp's also hashes the whole catalogue. That is left out, in its favour.
    started = time.perf_counter()
    found = [search._index.query(query, 5) for query in job["queries"]]
    queries = time.perf_counter() - started

    hits = [[tools[at].name for at in positions] for positions in found]
    json.dump({"hits": hits, "index_seconds": index, "queries_seconds": queries}, sys.stdout)


asyncio.run(main())
