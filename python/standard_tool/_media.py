"""Results with more than a value."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from ._json import dumps, result_json, well_formed

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Attachment:
    """An image, a sound or a document, as its raw bytes (not Base64) and a type such as `image/png`."""

    data: bytes = field(repr=False)
    mime_type: str
    name: str = "attachment"

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes):
            raise TypeError(f"an attachment's data must be bytes, not {type(self.data).__name__}")


@dataclass(frozen=True)
class Media(Generic[T_co]):
    """A result with attachments beside its value. The output schema describes the value alone."""

    value: T_co
    attachments: Sequence[Attachment] = ()
    _: KW_ONLY
    text: str | None = None
    """What a model reads in place of the value."""

    def __post_init__(self) -> None:
        if not isinstance(self.attachments, Sequence) or not all(isinstance(a, Attachment) for a in self.attachments):
            raise TypeError("`attachments` must be a list of `Attachment`s")


def encoded(attachment: Attachment) -> str:
    return base64.b64encode(attachment.data).decode()


def outcome_parts(result: object) -> tuple[str, str]:
    """A result's value, and `{text, media}`, as JSON text for Rust."""
    if not isinstance(result, Media):
        return result_json(result), '{"text":null}'
    extras = {"text": result.text and well_formed(result.text), "media": [*map(_block, result.attachments)]}
    return outcome_parts(result.value)[0], dumps(extras)


def outcome_text(result: object) -> str:
    value, extras = outcome_parts(result)
    return f'{{"value":{value},{extras[1:]}'


def result_of(outcome: Mapping[str, Any]) -> Any:
    """The result in an outcome that Rust wrote."""
    if outcome["text"] is None and not outcome["media"]:
        return outcome["value"]
    return Media(outcome["value"], [*map(_attachment, outcome["media"])], text=outcome["text"])


def _block(attachment: Attachment) -> dict[str, Any]:
    """As a content block of MCP."""
    kind = attachment.mime_type.partition("/")[0]
    if kind in ("image", "audio"):
        return {"type": kind, "data": encoded(attachment), "mimeType": attachment.mime_type}
    uri = f"file:///{quote(attachment.name)}"
    return {"type": "resource", "resource": {"uri": uri, "blob": encoded(attachment), "mimeType": attachment.mime_type}}


def _attachment(block: Mapping[str, Any]) -> Attachment:
    if block["type"] == "resource_link":
        return Attachment(block["uri"].encode(), "text/uri-list", block["name"])
    if block["type"] != "resource":
        return Attachment(base64.b64decode(block["data"]), block["mimeType"])
    resource = block["resource"]
    name = unquote(resource["uri"].removeprefix("file:///"))
    if "text" in resource:
        return Attachment(resource["text"].encode(), resource.get("mimeType", "text/plain"), name)
    return Attachment(base64.b64decode(resource["blob"]), resource.get("mimeType", "application/octet-stream"), name)
