"""Python types as schemas, through pydantic."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import ErrorDetails
from pydantic_core.core_schema import ModelField

from ._errors import Issue, ToolError


def result_adapter(kind: Any) -> TypeAdapter[Any]:
    """Left to itself, pydantic writes NaN as null where it has no type to go by, and nobody would notice."""
    try:
        return TypeAdapter(kind, config=ConfigDict(ser_json_inf_nan="constants"))
    except PydanticUserError:
        # A model or a dataclass has its own settings.
        return TypeAdapter(kind)


_ANYTHING = result_adapter(Any)


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """A title that repeats its field's name only costs tokens."""
        return False

    def model_field_schema(self, schema: ModelField) -> JsonSchemaValue:
        """A default of null says that null and absence are the same, and `exclude_unset` tells them apart."""
        written = super().model_field_schema(schema)
        return {key: value for key, value in written.items() if (key, value) != ("default", None)}


def json_schema(adapter: TypeAdapter[Any], mode: JsonSchemaMode) -> dict[str, Any]:
    return adapter.json_schema(mode=mode, schema_generator=_Generator)


def read_arguments(adapter: TypeAdapter[Any], arguments: str) -> Any:
    try:
        return adapter.validator.validate_json(arguments)
    except ValidationError as error:
        raise refusal(error, arguments) from None


def refusal(error: ValidationError, arguments: str) -> ToolError:
    """Raise it `from None`: pydantic's own message quotes the values, which may be secrets."""
    return ToolError.invalid_input(issues_of(error, json.loads(arguments)))


def write_result(adapter: TypeAdapter[Any] | None, result: object) -> Any:
    """The result as plain JSON data, if it is of the type that was promised."""
    adapter = adapter or _ANYTHING
    try:
        valid = adapter.validator.validate_python(result)
        return adapter.serializer.to_python(valid, mode="json", by_alias=True, warnings="error")
    except ValidationError as error:
        raise ToolError.invalid_output(issues_of(error, result)) from None


def issues_of(error: ValidationError, value: object) -> list[Issue]:
    issues = []
    for details in error.errors(include_url=False):
        message = details["msg"].removeprefix("Value error, ")
        issues.append(Issue(message, tuple(_path(details, value))))
    return issues


def _path(details: ErrorDetails, value: Any) -> Iterator[str | int]:
    """pydantic also lists the branch of each union, as in `pet.Cat.name`. A path has only the steps into the value."""
    steps = details["loc"]
    for position, step in enumerate(steps, start=1):
        if _has(value, step):
            value = value[step]
            yield step
        elif details["type"] == "missing" and position == len(steps):
            yield step


def _has(value: object, step: str | int) -> bool:
    if isinstance(value, list | tuple):
        return isinstance(step, int) and step < len(value)
    return isinstance(value, dict) and step in value
