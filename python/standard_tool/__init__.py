"""Write an LLM tool once, and hand it to any provider or framework.

>>> @tool
... def tally(votes: dict[str, int]) -> int:
...     "Adds up the votes."
...     return sum(votes.values())
>>> claude = bind("anthropic", [tally], strict=True)
>>> claude.call("1", "tally", {"votes": [{"key": "tea", "value": 2}]}).run().value
2

The adapters are the modules `openai_agents`, `pydantic_ai`, `langchain` and `mcp`.
"""

from ._bound import Bound, Ending, bind
from ._call import Call, Outcome
from ._context import ApprovalRequest, CallId, Context, FromContext, Progress
from ._errors import BindError, ErrorKind, Issue, OutputError, ResponseError, ToolError
from ._fit import fit
from ._function import FunctionTool, tool
from ._media import Attachment, Media
from ._options import Provider
from ._output import StructuredOutput, output
from ._report import Finding
from ._session import Invocation
from ._set import Next, ToolSet
from ._sources import Connection, from_config, from_mcp, from_openapi
from ._stream import Delta, ReplyStream
from ._tool import Tool

__all__ = [
    "ApprovalRequest",
    "Attachment",
    "BindError",
    "Bound",
    "Call",
    "CallId",
    "Connection",
    "Context",
    "Delta",
    "Ending",
    "ErrorKind",
    "Finding",
    "FromContext",
    "FunctionTool",
    "Invocation",
    "Issue",
    "Media",
    "Next",
    "Outcome",
    "OutputError",
    "Progress",
    "Provider",
    "ReplyStream",
    "ResponseError",
    "StructuredOutput",
    "Tool",
    "ToolError",
    "ToolSet",
    "bind",
    "fit",
    "from_config",
    "from_mcp",
    "from_openapi",
    "output",
    "tool",
]
