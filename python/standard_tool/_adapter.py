"""The part of adapting that no framework changes."""

import json
from collections.abc import Mapping
from typing import Any

from ._context import CallId, Context, given
from ._errors import ToolError
from ._json import well_formed
from ._media import Media
from ._tool import HandlerTool, Tool


class Source(HandlerTool):
    """A framework's own tool. Back in that framework it runs as it always did, once its arguments are decoded."""

    def __init__(
        self,
        original: object,
        name: str,
        description: str | None,
        schema: Mapping[str, Any],
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(name, description or "", None, meta)
        self._original = original
        self._schema = dict(schema)

    @property
    def input_schema(self) -> dict[str, Any]:
        return self._schema

    @property
    def _source(self) -> object:
        return self._original

    def _refuse_if_guarded(self, framework: str, **guards: object) -> None:
        """Only a framework's own loop asks for approval or runs a guardrail, and a call must not get round them."""
        if present := [f"`{name}`" for name, guard in guards.items() if guard]:
            reason = f"`{self.name}` has {' and '.join(present)}, which only {framework} can honour"
            raise ToolError(f"the call was not run: {reason}", kind="denied")


def parameters(tool: Tool) -> dict[str, Any]:
    """A copy of the schema, since frameworks change theirs in place, and with the keys that they take for granted."""
    schema: dict[str, Any] = json.loads(json.dumps(tool.input_schema))
    if schema.setdefault("type", "object") != "object":
        raise TypeError(f"the input of `{tool.name}` is not an object, as a framework needs; `fit` makes it one")
    schema.setdefault("properties", {})
    return schema


def call_context(base: Context | None, call_id: str | None, *values: object) -> Context:
    """`values` are what the framework has: its own context object, and the user's within that."""
    known = (*values, CallId(call_id) if call_id else None)
    return given(base).with_values(*(value for value in known if value is not None))


def result_text(result: object) -> str:
    """What a model reads, apart from any attachments."""
    if isinstance(result, Media):
        return result_text(result.value) if result.text is None else result.text
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))


def error_text(error: ToolError) -> str:
    return well_formed(str(error))
