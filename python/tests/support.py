import pytest

from standard_tool import ToolError, tool

PAIRS = {"votes": [{"key": "tea", "value": 2}, {"key": "coffee", "value": 3}]}
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1"


@tool
def tally(votes: dict[str, int]) -> int:
    """Adds up the votes."""
    return sum(votes.values())


def error_of(tool, arguments=None, context=None):
    with pytest.raises(ToolError) as caught:
        tool.execute(arguments, context)
    return caught.value


def claude_calls(*calls, stop="tool_use"):
    uses = [
        {"type": "tool_use", "id": f"id{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(calls)
    ]
    return {"type": "message", "role": "assistant", "stop_reason": stop, "content": uses}


def contents(messages):
    (message,) = messages
    return [result["content"] for result in message["content"]]
