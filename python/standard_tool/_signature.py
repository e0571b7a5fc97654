"""What a function's type hints and docstring say about it as a tool."""

import functools
import inspect
import json
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import docstring_parser
from pydantic import Field, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from . import _native
from ._context import Context, ContextMark, Progress
from ._media import Media
from ._typed import json_schema, read_arguments, result_adapter

_RECEIVERS = ("self", "cls")


@dataclass(frozen=True)
class _Supplied:
    """A parameter that the context fills."""

    kind: type
    is_required: bool
    default: object = None

    def find(self, context: Context) -> object:
        if self.kind is Context:
            return context
        if self.is_required:
            return context.require(self.kind)
        found: object = context.get(self.kind)
        return self.default if found is None else found


class Signature:
    """A function's parameters as one object's fields, and its result's type. A method's `self` is no field."""

    def __init__(self, function: Callable[..., Any], names: Mapping[str, Any]) -> None:
        """`names` are the local ones where the function was defined. A hint that has no meaning is a `NameError`."""
        written = definition_of(function)
        hints = get_type_hints(written, localns=dict(names), include_extras=True)
        descriptions = {entry.arg_name: entry.description for entry in _docstring(written).params}
        self._parameters = _open_parameters(function)
        self._supplied: dict[str, _Supplied] = {}

        fields = {}
        for parameter in self._parameters:
            hint = hints.get(parameter.name, Any)
            if supplied := _supplied(parameter, hint):
                self._supplied[parameter.name] = supplied
            else:
                fields[parameter.name] = _field(parameter, hint, descriptions.get(parameter.name))

        result = _value_type(hints.get("return", Any))
        try:
            self._input: TypeAdapter[Any] = TypeAdapter(TypedDict("Arguments", fields))  # type: ignore[operator]
            self.output = None if result is Any else result_adapter(result)
            self.input_schema = json_schema(self._input, "validation") | {"additionalProperties": False}
            self.output_schema = None if self.output is None else json_schema(self.output, "serialization")
        except PydanticUserError as error:
            raise TypeError(
                f"a type in the signature of `{written.__name__}` has no JSON Schema. If the host supplies "
                f"that value, write `FromContext[..]` around its type. pydantic says: {error.message}"
            ) from error
        del self.input_schema["title"]
        self._schema_text = json.dumps(self.input_schema)

    def read(self, arguments: str) -> dict[str, Any]:
        """The arguments by name, as pydantic makes them."""
        _native.check_decimals(self._schema_text, arguments)
        values: dict[str, Any] = read_arguments(self._input, arguments)
        return values

    def apply(self, function: Callable[..., Any], arguments: str, context: Context) -> Callable[[], Any]:
        """The call, with its arguments read and not yet made."""
        values = self.read(arguments)
        for name, supplied in self._supplied.items():
            values[name] = supplied.find(context)
        positional = tuple(map(values.pop, self._positional))
        return functools.partial(function, *positional, **values)

    @functools.cached_property
    def _positional(self) -> list[str]:
        return [each.name for each in self._parameters if each.kind is Parameter.POSITIONAL_ONLY]


def definition_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function that has the hints and the docstring, under any `partial` or callable object."""
    while isinstance(function, functools.partial):
        function = function.func
    return function if inspect.isroutine(function) or hasattr(function, "__wrapped__") else type(function).__call__


def description_of(function: Callable[..., Any]) -> str:
    """The docstring up to its sections, or all of it if it describes no parameter."""
    written = definition_of(function)
    parsed = _docstring(written)
    return ((parsed.description if parsed.params else inspect.getdoc(written)) or "").strip()


def needs_receiver(function: Callable[..., Any]) -> bool:
    """Whether this is a method that is not yet bound."""
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    is_in_class = scope != "" and not scope.endswith("<locals>")
    return is_in_class and next(iter(inspect.signature(function).parameters), None) in _RECEIVERS


def _docstring(function: Callable[..., Any]) -> docstring_parser.Docstring:
    return docstring_parser.parse(inspect.getdoc(function) or "")


def _open_parameters(function: Callable[..., Any]) -> list[Parameter]:
    """What a `partial` has fixed is not the model's to set, though Python would let a caller replace it."""
    fixed = function.keywords if isinstance(function, functools.partial) else {}
    parameters = list(inspect.signature(function).parameters.values())
    if needs_receiver(function):
        del parameters[0]
    for parameter in parameters:
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            raise TypeError(f"a tool can't take `{parameter}`; give it a parameter that is a list or a dict")
    return [parameter for parameter in parameters if parameter.name not in fixed]


def _field(parameter: Parameter, hint: Any, description: str | None) -> Any:
    # Of two that say the same thing the later one counts, so the docstring goes before the hint's own `Field`.
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    notes.insert(0, Field(description=description) if description else Field())
    if isinstance(parameter.default, FieldInfo):
        notes.append(parameter.default)
    elif parameter.default is not Parameter.empty:
        notes.append(Field(default=parameter.default))
    return Annotated[kind, *notes]


def _supplied(parameter: Parameter, hint: Any) -> _Supplied | None:
    """Reads `Context` and `FromContext[T]`, with `| None` inside or outside."""
    kinds = list(_alternatives(hint))
    if not any(is_marked or kind is Context for kind, is_marked in kinds):
        return None
    wanted = [get_origin(kind) or kind for kind, _ in kinds if kind is not NoneType]
    if len(wanted) != 1 or not isinstance(wanted[0], type):
        raise TypeError(f"`{parameter.name}` is found in the context by its type, which must be one class")
    if parameter.default is not Parameter.empty:
        return _Supplied(wanted[0], is_required=False, default=parameter.default)
    return _Supplied(wanted[0], is_required=len(kinds) == 1)


def _alternatives(hint: Any, is_marked: bool = False) -> list[tuple[Any, bool]]:
    """Each type that a hint allows, and whether it is within `FromContext`."""
    if get_origin(hint) is Annotated:
        kind, *notes = get_args(hint)
        return _alternatives(kind, is_marked or any(note is ContextMark for note in notes))
    if get_origin(hint) in (Union, UnionType):
        return [found for branch in get_args(hint) for found in _alternatives(branch, is_marked)]
    return [(hint, is_marked)]


def _value_type(hint: Any) -> Any:
    """The type of the value itself, within any `Media` or async generator."""
    if (get_origin(hint) or hint) in (Media, AsyncGenerator, AsyncIterable, AsyncIterator):
        return _value_type(get_args(hint)[0]) if get_args(hint) else Any
    if get_origin(hint) in (Union, UnionType):
        return Union[*(_value_type(branch) for branch in get_args(hint) if branch is not Progress)]
    return NoneType if hint is Progress else hint
