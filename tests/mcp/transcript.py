"""Prints all that the official Python client sees of a server: transcript.py MODE STEPS PROGRAM ARGUMENT.."""

import asyncio
import json
import sys
import warnings

import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters


async def record(mode, steps, server):
    seen, heard = [], []

    def answering(result):
        async def callback(_context, params=None):
            heard.append(params and params.model_dump(mode="json", exclude={"meta"}))
            return result

        return callback

    async def log(params):
        heard.append(params.data)

    async def progress(*report):
        heard.append(report)

    sample = types.CreateMessageResult(role="assistant", content=types.TextContent(text="Hm"), model="m")
    client = Client(
        server,
        mode=mode,
        elicitation_callback=answering(types.ElicitResult(action="accept", content={"name": "Ada"})),
        sampling_callback=answering(sample),
        list_roots_callback=answering(types.ListRootsResult(roots=[types.Root(uri="file:///project")])),
        logging_callback=log,
        log_level="info",
    )
    async with client:
        seen += [client.protocol_version, client.server_info, client.server_capabilities, client.instructions]
        requests = {
            "tools/list": lambda _: client.list_tools(),
            "prompts/list": lambda _: client.list_prompts(),
            "resources/list": lambda _: client.list_resources(),
            "resources/templates/list": lambda _: client.list_resource_templates(),
            "resources/read": lambda it: client.read_resource(it["uri"]),
            "prompts/get": lambda it: client.get_prompt(it["name"], it["arguments"]),
            "completion/complete": lambda it: client.complete(types.PromptReference(**it["ref"]), it["argument"]),
            "tools/call": lambda it: client.call_tool(it["name"], it["arguments"], progress_callback=progress),
        }
        for method, params in steps:
            try:
                seen.append(await requests[method](params))
            except MCPError as error:
                seen.append([error.code, error.message])
    return {"seen": seen, "heard": heard}


warnings.simplefilter("ignore")
mode, steps, program, *arguments = sys.argv[1:]
transcript = asyncio.run(record(mode, json.loads(steps), StdioServerParameters(command=program, args=arguments)))
print(json.dumps(transcript, default=lambda it: it.model_dump(mode="json", by_alias=True, exclude_none=True)))
