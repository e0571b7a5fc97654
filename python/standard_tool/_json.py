"""JSON text, which is all that crosses to Rust."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

# What the SDKs' helpers add to a reply. An API would refuse it in a history.
_ADDED_BY_SDKS = ("parsed", "parsed_arguments", "parsed_output", "sdk_http_response")


def dumps(value: object) -> str:
    """What JSON lacks is a `TypeError`, or for NaN a `ValueError`."""
    return json.dumps(value, default=_as_dict, allow_nan=False, separators=(",", ":"))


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
    return json.dumps(value, default=_as_on_the_wire, separators=(",", ":"))


def _as_on_the_wire(value: object) -> Any:
    if isinstance(value, BaseModel):
        # An SDK's class has every field that the API knows. Only those that came are sent back.
        written = {}
        for name, field in type(value).model_fields.items():
            if name in value.model_fields_set and name not in _ADDED_BY_SDKS:
                written[field.serialization_alias or name] = getattr(value, name)
        return written | (value.model_extra or {})
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return to_jsonable_python(value, fallback=_as_dict)


def well_formed(text: str) -> str:
    """Escapes lone surrogates, as in a file's name that is not UTF-8, which no provider would take."""
    return text.encode(errors="backslashreplace").decode()
