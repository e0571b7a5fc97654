"""A streamed reply, put together."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import from_json

from . import _native
from ._json import wire_text


@dataclass(frozen=True)
class Delta:
    """Progress to show. Never act on it, since the stream may still fail."""

    type: Literal["text", "reasoning", "call", "arguments"]
    text: str = ""
    """More of what the model says or thinks, or of a call's arguments."""
    index: int | None = None
    """Which call this starts or continues, from 0."""
    id: str | None = None
    tool: str | None = None


class ReplyStream:
    """One streamed reply. After a `ResponseError`, every method raises that again."""

    def __init__(self, native: _native.Stream) -> None:
        self._native = native

    def feed(self, body: bytes) -> list[Delta]:
        """Takes the next piece of the response's body, which may be cut anywhere."""
        return _deltas(self._native.feed(body))

    def push(self, event: object) -> list[Delta]:
        """Takes the next event, as an SDK's object or a dict."""
        return _deltas(self._native.push(wire_text(event)))

    def finish(self) -> dict[str, Any]:
        """The reply that the same request would have given unstreamed. A stream that broke off is an error."""
        reply: dict[str, Any] = json.loads(self._native.finish())
        return reply


def _deltas(text: str) -> list[Delta]:
    return [Delta(**delta) for delta in from_json(text)]
