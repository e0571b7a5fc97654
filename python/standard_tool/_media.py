"""Results with more than a value."""

import base64
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Generic, TypeVar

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
