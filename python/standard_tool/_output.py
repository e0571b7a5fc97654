"""Structured output: the model's answer, held to a schema."""

import json
from collections.abc import Mapping, MutableMapping
from typing import Any, Generic, TypeVar, overload

from pydantic import TypeAdapter

from . import _native
from ._errors import ToolError, from_failure, from_json, to_json
from ._json import dumps, wire_text
from ._options import Provider
from ._report import Finding, findings
from ._typed import json_schema, read_arguments

T = TypeVar("T")
Request = TypeVar("Request", bound=MutableMapping[str, Any])


class StructuredOutput(Generic[T]):
    """What `output` gives."""

    def __init__(self, native: _native.StructuredOutput, adapter: TypeAdapter[T] | None) -> None:
        self._native = native
        self._adapter = adapter

    @property
    def report(self) -> list[Finding]:
        """Every change to the schema."""
        return findings(self._native.report())

    def apply(self, request: Request) -> Request:
        """Adds the schema to the request, keeps the fields beside it, and returns the same dict."""
        # Only the keys that it changes cross to Rust. The others need not be JSON.
        keys = json.loads(self._native.apply("{}"))
        changed = self._native.apply(wire_text({key: request[key] for key in keys if key in request}))
        request.update(json.loads(changed))
        return request

    def parse(self, reply: object) -> T:
        """The answer in a reply, or an `OutputError` whose `kind` says why there is none."""
        response = wire_text(reply)
        answer = json.loads(self._native.parse(response))
        if "error" in answer:
            raise from_failure(answer["error"])
        value: T = answer["value"]
        if self._adapter is not None:
            try:
                value = read_arguments(self._adapter, dumps(value))
            except ToolError as error:
                raise from_json(self._native.explain(response, to_json(error))) from None
        return value


@overload
def output(
    provider: Provider, schema: type[T], *, strict: bool = False, repair: bool = True
) -> StructuredOutput[T]: ...


@overload
def output(provider: Provider, schema: Any, *, strict: bool = False, repair: bool = True) -> StructuredOutput[Any]: ...


def output(provider: Provider, schema: Any, *, strict: bool = False, repair: bool = True) -> StructuredOutput[Any]:
    """Rewrites a schema for the model's answer: any type that pydantic takes, or a dict that is a JSON Schema."""
    if isinstance(schema, Mapping):
        adapter, text = None, dumps(schema)
    else:
        adapter = TypeAdapter[Any](schema)
        text = _native.with_formats_as_hints(dumps(json_schema(adapter, "validation")))
    options = dumps({"strict": strict, "repair": repair})
    return StructuredOutput(_native.StructuredOutput(provider, options, text), adapter)
