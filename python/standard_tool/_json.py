"""JSON text, which is all that crosses to Rust."""

import base64
import functools
import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

# What the SDKs' helpers add to a reply. An API would refuse it in a history.
_ADDED_BY_SDKS = ("parsed", "parsed_arguments", "parsed_output", "sdk_http_response")


def dumps(value: object) -> str:
    """What JSON lacks is a `TypeError`, or for NaN a `ValueError`."""
    return _STRICT.encode(value)


def result_json(value: object) -> str:
    """Plain JSON data as text. NaN, infinity or a lone surrogate is an error."""
    text = to_json(value, inf_nan_mode="constants").decode()
    if "NaN" in text or "Infinity" in text:
        dumps(value)
    return text


def _as_dict(value: object) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no `{type(value).__name__}`")


def wire_text(value: object) -> str:
    """A reply, an event or a part of a request as the wire has it, from a body, plain data or an SDK's object."""
    if isinstance(value, bytes):
        return value.decode("utf-8-sig")
    if isinstance(value, str):
        return well_formed(value)
    return _WIRE.encode(value)


def _as_on_the_wire(value: object) -> Any:
    if isinstance(value, BaseModel):
        # An SDK's class has every field that the API knows. Only those that came are sent back.
        fields, given = vars(value), value.__pydantic_fields_set__
        written = {key: fields[name] for name, key in _wire_names(type(value)) if name in given}
        return written | (value.__pydantic_extra__ or {})
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return to_jsonable_python(value, fallback=_as_dict)


@functools.cache
def _wire_names(model: type[BaseModel]) -> list[tuple[str, str]]:
    fields = model.model_fields.items()
    return [(name, field.serialization_alias or name) for name, field in fields if name not in _ADDED_BY_SDKS]


def well_formed(text: str) -> str:
    """Escapes lone surrogates, as in a file's name that is not UTF-8, which no provider would take."""
    return text.encode(errors="backslashreplace").decode()


# `json.dumps` would make one of these for each call.
_STRICT = json.JSONEncoder(default=_as_dict, allow_nan=False, separators=(",", ":"))
_WIRE = json.JSONEncoder(default=_as_on_the_wire, separators=(",", ":"))
