"""Tools on an MCP server of your own: FastMCP's, or the official SDK's."""

import asyncio
import json
import secrets
import time
from collections.abc import Iterable
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import MCPServer, Server, ServerRequestContext

from ._adapter import call_context, question
from ._context import Context, Progress
from ._errors import ToolError, to_json
from ._json import dumps
from ._set import ToolSet
from ._tool import Tool

__all__ = ["add_tools"]

_Server = TypeVar("_Server")
_Reply = types.CallToolResult | types.InputRequiredResult
_Request = ServerRequestContext[Any, Any]

_NO_FIELDS = {"type": "object", "properties": {}}
_SECONDS_TO_ANSWER = 600
_MOST_WAITING = 1024


def add_tools(server: _Server, tools: Iterable[Tool], *, context: Context | None = None) -> _Server:
    """Adds the tools to a `FastMCP`, an `MCPServer` or a low-level `Server`, beside its own, and gives the server.

    A call's context also has the SDK's `ServerRequestContext`, and the server's lifespan value.
    A tool that needs approval asks the client's user.
    """
    tools = ToolSet(tools)
    served = {tool.name: _Served(tools, tool, context) for tool in tools}
    if isinstance(server, MCPServer):
        _add_to_sdk(server._lowlevel_server, served)
    elif isinstance(server, Server):
        _add_to_sdk(server, served)
    elif any(kind.__name__ == "FastMCP" for kind in type(server).__mro__):
        for each in served.values():
            _add_to_fastmcp(server, each)
    else:
        raise TypeError(f"expected a `FastMCP`, an `MCPServer` or a `Server`, got a `{type(server).__name__}`")
    return server


class _Served:
    """Rust writes the tool's entry and each result."""

    def __init__(self, tools: ToolSet, tool: Tool, base: Context | None) -> None:
        self._tools, self._tool, self._base = tools, tool, base
        self._native = tools._native.hosted(tool.name)
        self.entry = types.Tool.model_validate_json(self._native.entry())
        # By `requestState`: the arguments that were asked about, and when.
        self._waiting: dict[str, tuple[str, float]] = {}

    async def call(self, request: _Request | None, params: types.CallToolRequestParams) -> _Reply:
        arguments = json.dumps(params.arguments or {})
        loop, reports = asyncio.get_running_loop(), []

        def report(progress: Progress) -> None:
            if request:
                sending = request.session.report_progress(progress.done, progress.total, progress.message)
                reports.append(asyncio.run_coroutine_threadsafe(sending, loop))

        values = (request, request.lifespan_context) if request else ()
        context = call_context(self._base, None, *values, Context(on_progress=report))
        if request and (asked := question(self._tool, arguments, self._base)):
            answer = await self._ask(request, params, arguments, asked)
            if isinstance(answer, types.InputRequiredResult):
                return answer
            if answer is not None:
                context = context.with_values(Context(on_approval=lambda _: False))._approved(answer)
        session, outcome = await self._tools._session_async(
            self._tools._start(params.name, arguments, context), context
        )
        await asyncio.gather(*map(asyncio.wrap_future, reports), return_exceptions=True)
        try:
            session.result(outcome)
            text = dumps(outcome)
        except ToolError as error:
            text = f'{{"error":{to_json(error)}}}'
        return types.CallToolResult.model_validate_json(self._native.result(text))

    async def _ask(
        self, request: _Request, params: types.CallToolRequestParams, arguments: str, asked: dict[str, Any]
    ) -> bool | types.InputRequiredResult | None:
        """None if the client can't be asked."""
        capabilities = request.session.client_capabilities
        if capabilities is None or capabilities.elicitation is None:
            return None
        message = f"Run `{asked['tool']['name']}` with these arguments?\n{json.dumps(asked['arguments'], indent=2)}"
        if request.protocol_version < "2026-07-28":
            if not request.session.can_send_request:
                return None
            return (await request.session.elicit_form(message, _NO_FIELDS, request.request_id)).action == "accept"
        # An answer counts once, and only for the arguments that the user saw.
        shown, asked_at = self._waiting.pop(params.request_state or "", (None, 0.0))
        if shown == arguments and time.monotonic() - asked_at < _SECONDS_TO_ANSWER:
            return getattr((params.input_responses or {}).get("approval"), "action", None) == "accept"
        if len(self._waiting) == _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        self._waiting[state := secrets.token_urlsafe()] = (arguments, time.monotonic())
        form = types.ElicitRequestFormParams(message=message, requested_schema=_NO_FIELDS)
        return types.InputRequiredResult(
            input_requests={"approval": types.ElicitRequest(params=form)}, request_state=state
        )


def _add_to_sdk(server: Server[Any], served: dict[str, _Served]) -> None:
    own_list, own_call = (server.get_request_handler(method) for method in ("tools/list", "tools/call"))

    async def list_tools(request: _Request, params: types.PaginatedRequestParams) -> Any:
        page: Any = await own_list.handler(request, params) if own_list else types.ListToolsResult(tools=[])
        if clashing := [tool.name for tool in page.tools if tool.name in served]:
            raise ValueError(f"two tools are named `{clashing[0]}`; rename one")
        ours = [] if page.next_cursor else [each.entry for each in served.values()]
        return page.model_copy(update={"tools": [*page.tools, *ours]})

    async def call_tool(request: _Request, params: types.CallToolRequestParams) -> Any:
        if params.name in served:
            return await served[params.name].call(request, params)
        if own_call:
            return await own_call.handler(request, params)
        raise MCPError(types.INVALID_PARAMS, f"unknown tool `{params.name}`")

    server.add_request_handler("tools/list", types.PaginatedRequestParams, list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, call_tool)


def _add_to_fastmcp(server: Any, served: _Served) -> None:
    from fastmcp.server.dependencies import get_context
    from fastmcp.tools import Tool as FastMcpTool
    from fastmcp.tools.base import InputRequiredToolResult, ToolResult

    class Added(FastMcpTool):
        async def run(self, arguments: dict[str, Any]) -> ToolResult:
            context: Any = get_context()
            params = types.CallToolRequestParams(
                name=served.entry.name,
                arguments=arguments,
                input_responses=context.input_responses,
                request_state=context.request_state,
            )
            # The server's own `call_tool` may be used outside any request.
            reply = await served.call(context.request_context and context.request_context._srctx, params)
            if isinstance(reply, types.InputRequiredResult):
                return InputRequiredToolResult(reply)
            return ToolResult.from_mcp_result(reply)

    entry = served.entry
    kept = {
        key: getattr(entry, key)
        for key in ("name", "title", "description", "output_schema", "annotations", "meta", "icons")
    }
    server.add_tool(Added(parameters=entry.input_schema, **kept))
