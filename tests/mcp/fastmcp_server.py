"""A FastMCP server with something of each kind, for the differential test."""

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from pydantic import BaseModel

server = FastMCP("shed", instructions="Count before you order.", version="3")


class Part(BaseModel):
    name: str
    size: tuple[int, int] | None = None


@server.tool(annotations={"readOnlyHint": True}, meta={"ui": {"resourceUri": "ui://shed/shelf"}})
def describe(part: Part, counts: dict[str, int]) -> Part:
    """Describes a part."""
    return Part(name=f"{part.name} {sum(counts.values())}", size=part.size)


@server.tool(meta={"ui": {"visibility": ["app"]}})
def numbers() -> list[int]:
    return [1, 2]


@server.tool
def refuse() -> str:
    raise ToolError("the shed is locked")


@server.tool
async def work(context: Context) -> str:
    await context.report_progress(1, 2, "half")
    await context.info("working")
    return "done"


@server.tool
async def greet(context: Context) -> str | InputRequiredResult:
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    if context.request_context.protocol_version < "2026":
        return f"Hello, {(await context.session.elicit_form('Who?', schema)).content}"
    if context.input_responses:
        return f"Hello, {context.input_responses['who'].content}"
    question = ElicitRequest(params=ElicitRequestFormParams(message="Who?", requested_schema=schema))
    return InputRequiredResult(input_requests={"who": question}, request_state="asked")


@server.resource("ui://shed/shelf", mime_type="text/html;profile=mcp-app")
def shelf() -> str:
    return "<p>The shelf</p>"


@server.resource("shed://parts/{name}")
def part(name: str) -> bytes:
    return name.encode()


@server.prompt
def order(part: str) -> str:
    return f"Order {part}."


server.run(show_banner=False, log_level="CRITICAL")
