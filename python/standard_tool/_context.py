"""Values that belong to one call, and that a model can neither see nor set."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NoReturn, Self, TypeAlias, TypeVar

from ._errors import ToolError

T = TypeVar("T")


class ContextMark:
    """Tells a parameter that the context fills from one that the model fills."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> NoReturn:
        """Another framework that takes the tool for a plain function would let the model set the parameter."""
        raise TypeError("`FromContext` works only in a tool's own parameters; use an adapter, such as `add_tools`")


FromContext: TypeAlias = Annotated[T, ContextMark]
"""`user: FromContext[User]` is the context's `User`. With `FromContext[User | None]` it may be missing."""


@dataclass(frozen=True)
class CallId:
    """The id that a provider or a framework gave a call. A tool that a handler calls does not inherit it."""

    value: str

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    done: float
    total: float | None = None
    message: str | None = None


@dataclass(frozen=True)
class ApprovalRequest:
    """A call that waits for approval. `tool` is its name, and `arguments` have passed the schema."""

    tool: str
    arguments: Any = field(repr=False)
    meta: Mapping[str, Any] = field(repr=False)
    context: "Context" = field(repr=False)


class Context:
    """Values that belong to one call, looked up by type: the locale, the signed-in user, a connection."""

    def __init__(
        self,
        *values: object,
        on_progress: Callable[[Progress], object] | None = None,
        on_approval: Callable[[ApprovalRequest], bool | Awaitable[bool]] | None = None,
    ) -> None:
        """Without `on_approval`, a tool that needs approval is denied. Only `True` approves."""
        self._values = {type(value): value for value in values}
        self._on_progress = on_progress
        self._on_approval = on_approval
        self._is_approved = False
        self._claimed_id: object = None

    def with_values(self, *values: object) -> Self:
        """A copy with these values, each in place of any other of its type. A `Context` adds all that it has."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        changed._values = dict(self._values)
        for value in values:
            if isinstance(value, Context):
                changed._values.update(value._values)
                changed._on_progress = value._on_progress or changed._on_progress
                changed._on_approval = value._on_approval or changed._on_approval
                changed._claimed_id = value._claimed_id or changed._claimed_id
            else:
                changed._values[type(value)] = value
        return changed

    def get(self, kind: type[T]) -> T | None:
        """The value of this very type, or else the last one of a subclass."""
        for value in (self._values.get(kind), *reversed(self._values.values())):
            if isinstance(value, kind):
                return value
        return None

    def require(self, kind: type[T]) -> T:
        """The value of this type, or an `internal` error that names the type."""
        value = self.get(kind)
        if value is None:
            raise ToolError(f"the call's context has no `{kind.__name__}`; the host must supply one", kind="internal")
        return value

    def report_progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Tells the caller how far the call has come. It does nothing if nobody listens."""
        if self._on_progress is not None:
            self._on_progress(Progress(done, total, message))

    def _approved(self, is_approved: bool = True) -> Self:
        """For one call that a person has agreed to already."""
        context = self.with_values()
        context._is_approved = is_approved
        return context

    def _for_handler(self) -> Self:
        """The first handler to get a call's id keeps it to itself. A nested call inherits no approval either."""
        context = self._approved(False)
        call_id = self._values.get(CallId)
        if call_id is self._claimed_id:
            context._values.pop(CallId, None)
        else:
            context._claimed_id = call_id
        return context

    def __repr__(self) -> str:
        """Shows the types alone, since the values may be secrets."""
        return f"Context({', '.join(kind.__name__ for kind in self._values)})"


def given(context: Context | None) -> Context:
    """A caller's context. A wrong one is the program's mistake, and not something for a model to read."""
    if context is not None and not isinstance(context, Context):
        raise TypeError(f"expected a `Context`, got a `{type(context).__name__}`; write `Context(value)`")
    return context or Context()
