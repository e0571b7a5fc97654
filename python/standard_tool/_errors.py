"""The exceptions, with the kinds and the issues that they have in Rust."""

import json
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias, get_args

from pydantic_core import to_json as to_json_bytes

from . import _native
from ._json import dumps, well_formed

ErrorKind: TypeAlias = Literal[
    "invalid_input", "invalid_output", "failed", "denied", "timed_out", "unknown_tool", "unavailable", "internal"
]


@dataclass(frozen=True)
class Issue:
    """One thing that is wrong with a value, and where. It reads as `items.0.qty: must be at least 1`."""

    message: str
    path: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        return str(ToolError("", issues=[self])).removeprefix(": ")


class ToolError(Exception):
    """Why a call gave no result. Its text is for the caller, who may be a model, and its `__cause__` is for you."""

    def __init__(
        self, message: str, *, kind: ErrorKind = "failed", issues: Iterable[Issue] = (), data: Any = None
    ) -> None:
        if kind not in get_args(ErrorKind):
            raise ValueError(f"no error has the kind {kind!r}; the kinds are {', '.join(get_args(ErrorKind))}")
        super().__init__(message)
        self.message = message
        self.kind: ErrorKind = kind
        self.issues = tuple(issues)
        self.data = data
        # To a handler that has called another tool, that tool's error is just a failure.
        self._has_left_a_tool = False

    @classmethod
    def invalid_input(cls, issues: Iterable[Issue]) -> Self:
        """The input was refused: `input validation failed: city: …`."""
        return cls("input validation failed", kind="invalid_input", issues=issues)

    @classmethod
    def invalid_output(cls, issues: Iterable[Issue]) -> Self:
        """The result broke the output schema. The text says that the call ran."""
        return cls("output validation failed", kind="invalid_output", issues=issues)

    def __str__(self) -> str:
        return _native.describe_error(to_json(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r}, kind={self.kind!r})"


class BindError(Exception):
    """Something can't be put to a provider: a set of tools, a choice among them, or a schema for output."""

    def __init__(self, message: str, *, kind: str = "refused", tool: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.tool = tool


class ResponseError(Exception):
    """A value is not a whole response of this provider, or it reports that the request failed."""


class OutputError(Exception):
    """A reply has no answer that fits the schema. If `kind` is `invalid`, the text is fit to send to the model."""

    def __init__(self, message: str, *, kind: str = "invalid", issues: Iterable[Issue] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.issues = tuple(issues)


def from_json(text: str) -> Exception:
    """The exception for a failure in Rust."""
    return from_failure(json.loads(text))


def from_failure(failure: Mapping[str, Any]) -> Exception:
    message = failure["message"]
    match failure["type"]:
        case "tool":
            return tool_error(failure)
        case "bind":
            return BindError(message, kind=failure["kind"], tool=failure.get("tool"))
        case "response":
            return ResponseError(message)
        case "output":
            return OutputError(message, kind=failure["kind"], issues=_issues(failure))
        case _:
            return ValueError(message)


def tool_error(failure: Mapping[str, Any]) -> ToolError:
    return ToolError(failure["summary"], kind=failure["kind"], issues=_issues(failure), data=failure.get("data"))


class RedactedError(Exception):
    """Stands for an exception that may hold a secret in its fields, its causes or its frames' variables."""


def redacted_cause(error: ToolError, text: str) -> RedactedError:
    """The type and the location of what a handler raised, with the `text` that Rust has redacted."""
    raised = error.__cause__ or error
    if isinstance(raised, RedactedError):
        return raised
    cause = RedactedError(f"{type(raised).__name__}: {text}")
    for frame, line in traceback.walk_tb(raised.__traceback__):
        cause.add_note(f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}')
    return cause


def to_json(error: ToolError) -> str:
    issues = []
    for issue in error.issues:
        path = [step if isinstance(step, int) else well_formed(str(step)) for step in issue.path]
        issues.append({"message": well_formed(issue.message), "path": path})
    written = {"kind": error.kind, "message": well_formed(str(error.message)), "issues": issues}
    try:
        return dumps(written | {"data": json.loads(to_json_bytes(error.data))})
    except ValueError:
        return dumps(written)


def relocate(error: ToolError, explained: str) -> None:
    """Gives an error's issues the paths that the model wrote, which Rust has worked out."""
    error.issues = _issues(json.loads(explained))


def _issues(failure: Mapping[str, Any]) -> tuple[Issue, ...]:
    return tuple(Issue(issue["message"], tuple(issue["path"])) for issue in failure["issues"])
