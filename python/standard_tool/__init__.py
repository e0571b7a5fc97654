"""Write an LLM tool once, and hand it to any provider or framework.

>>> @tool
... def tally(votes: dict[str, int]) -> int:
...     "Adds up the votes."
...     return sum(votes.values())
>>> claude = bind("anthropic", [tally], strict=True)
>>> claude.call("1", "tally", {"votes": [{"key": "tea", "value": 2}]}).run().value
2

The adapters are in `standard_tool.openai_agents`, `standard_tool.pydantic_ai` and `standard_tool.langchain`.
"""

from ._bound import Bound, Ending, bind
from ._call import Call, Outcome
from ._context import CallId, Context, FromContext, Progress
from ._errors import BindError, ErrorKind, Issue, OutputError, ResponseError, ToolError
from ._fit import fit
from ._function import FunctionTool, tool
from ._media import Attachment, Media
from ._options import Provider
from ._output import StructuredOutput, output
from ._report import Finding
from ._stream import Delta, ReplyStream
from ._tool import Tool

__all__ = [
    "Attachment",
    "BindError",
    "Bound",
    "Call",
    "CallId",
    "Context",
    "Delta",
    "Ending",
    "ErrorKind",
    "Finding",
    "FromContext",
    "FunctionTool",
    "Issue",
    "Media",
    "Outcome",
    "OutputError",
    "Progress",
    "Provider",
    "ReplyStream",
    "ResponseError",
    "StructuredOutput",
    "Tool",
    "ToolError",
    "bind",
    "fit",
    "output",
    "tool",
]
