"""Tools under the names and schemas that a provider takes, for a framework that talks to the provider itself."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from . import _native
from ._context import Context
from ._errors import ToolError, relocate, to_json
from ._options import Provider, options_text, tools_text
from ._set import ToolSet, as_set
from ._tool import Tool


def fit(
    provider: Provider,
    tools: Iterable[Tool],
    *,
    strict: bool = False,
    strict_if: Callable[[Tool], object] | None = None,
    repair: bool = True,
    tool_limit: int | None = None,
    skip_refused: bool = False,
) -> list[Tool]:
    """The tools as `bind` would declare them. Each decodes its arguments, and then runs the original.

    Each one's `meta` has the key `strict`, which says whether to declare it as strict.
    """
    listed = as_set(tools)
    options = options_text(
        listed, strict_if, strict=strict, repair=repair, toolLimit=tool_limit, skipRefused=skip_refused
    )
    if isinstance(listed, ToolSet):
        return list(listed._with(listed._native.fit(provider, options)))
    native = _native.Fitted(provider, options, tools_text(listed))
    originals = {tool.name: tool for tool in listed}
    return [_Fitted(native, fitted, originals[fitted["ownName"]]) for fitted in json.loads(native.definitions())]


class _Fitted(Tool):
    def __init__(self, native: _native.Fitted, definition: Mapping[str, Any], original: Tool) -> None:
        meta = {**original.meta, **definition["meta"]}
        super().__init__(definition["name"], definition["description"], original.title, meta)
        self._native = native
        self._declared_name = self.name
        self._original = original
        self._is_async = original._is_async
        self._runs_alone = original._runs_alone

    @functools.cached_property
    def input_schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = json.loads(self._native.input_schema(self._declared_name))
        # A framework would pass it on, and `bind` doesn't send it.
        schema.pop("$schema", None)
        return schema

    @property
    def output_schema(self) -> dict[str, Any] | None:
        return self._original.output_schema

    @property
    def _source(self) -> object:
        return self._original._source

    def _accept(self, arguments: str) -> str:
        with self._decoding(arguments) as decoded:
            return self._original._accept_checked(decoded)

    def _validate(self, arguments: str) -> None:
        with self._decoding(arguments) as decoded:
            self._original._validate(decoded)

    def _question(self, arguments: str) -> dict[str, Any] | None:
        with suppress(ToolError), self._decoding(arguments) as decoded:
            return self._original._question(decoded)
        return None

    def _run(self, arguments: str, context: Context) -> Any:
        with self._decoding(arguments) as decoded:
            return self._original._run_checked(decoded, context)

    async def _run_async(self, arguments: str, context: Context) -> Any:
        with self._decoding(arguments) as decoded:
            return await self._original._run_checked_async(decoded, context)

    @contextmanager
    def _decoding(self, arguments: str) -> Iterator[str]:
        """Gives the arguments in the original's form. If that refuses them, the paths are those the model wrote."""
        call = self._native.call(self._declared_name, arguments)
        decoded = call.arguments()
        try:
            yield decoded
        except ToolError as error:
            relocate(error, call.explain(to_json(error)))
            raise
