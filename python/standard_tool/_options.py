"""A provider's name and settings, and the tools, as Rust takes them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeAlias

from ._json import dumps
from ._tool import Tool

Provider: TypeAlias = Literal[
    "openai-responses",
    "openai-chat",
    "anthropic",
    "gemini",
    "gemini-openapi",
    "gemini-interactions",
    "bedrock",
    "ollama",
    "llama-cpp",
    "vllm",
    "moonshot",
    "xai",
    "portable",
]


def options_text(tools: Iterable[Tool], strict_if: Callable[[Tool], object] | None, **options: object) -> str:
    if callable(options["strict"]):
        raise TypeError("`strict` is true or false; pass a function as `strict_if`")
    if strict_if is not None:
        options["strictTools"] = [tool.name for tool in tools if strict_if(tool)]
    return dumps(options)


def tools_text(tools: Sequence[Tool]) -> str:
    """Each schema is text already, and is not read only to be written again."""
    entries = (
        f'{{"name":{dumps(tool.name)},"description":{dumps(tool.description)},"inputSchema":{tool._enforced_schema}'
        + (f',"ui":{dumps(tool.meta["ui"])}}}' if "ui" in tool.meta else "}")
        for tool in tools
    )
    return f"[{','.join(entries)}]"
