"""`@tool`."""

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, overload

from ._context import Context
from ._signature import Signature, definition_of, description_of, needs_receiver
from ._tool import HandlerTool, is_async
from ._typed import write_result

P = ParamSpec("P")
Rest = ParamSpec("Rest")
R = TypeVar("R")

# With these, `inspect` takes a tool for its function, and knows whether that is async.
_AS_A_FUNCTION = (*functools.WRAPPER_ASSIGNMENTS, "__code__", "__defaults__", "__kwdefaults__")


class FunctionTool(HandlerTool, Generic[P, R]):
    """A tool that is also still its function: a plain call validates nothing, and gives what the function gives."""

    def __init__(
        self,
        function: Callable[P, R],
        name: str | None,
        description: str | None,
        title: str | None,
        meta: Mapping[str, Any] | None,
        local_names: Mapping[str, Any],
    ) -> None:
        plain = function.__func__ if isinstance(function, classmethod | staticmethod) else function
        if not callable(plain) or inspect.isclass(plain):
            raise TypeError('`tool` takes a function; a name is given as `@tool(name="..")`')
        written = definition_of(plain)
        if inspect.isgeneratorfunction(written):
            raise TypeError(f"`{written.__name__}` is a generator, and a tool has one result; return a list")
        name = name or written.__name__
        if name in ("<lambda>", "__call__"):
            raise TypeError('this function has no name of its own; give one with `tool(function, name="..")`')

        functools.update_wrapper(self, plain, _AS_A_FUNCTION, updated=())
        super().__init__(name, description_of(plain) if description is None else description, title, meta)
        self._function = function
        self._is_async = is_async(plain)
        self._lacks_receiver = needs_receiver(plain)
        # Shared with each bound copy of a method.
        self._signature = functools.cache(lambda: Signature(plain, local_names))
        # A hint may name a class that is defined further down, such as the method's own.
        with suppress(NameError):
            self._signature()
            local_names = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...

    @overload
    def __get__(
        self: "FunctionTool[Concatenate[Any, Rest], R]", instance: object, owner: type | None = None, /
    ) -> "FunctionTool[Rest, R]": ...

    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        if not self._lacks_receiver:
            return self
        bound = object.__new__(type(self))
        vars(bound).update(vars(self))
        vars(bound).pop("_staged", None)
        bound._function = self._function.__get__(instance, owner)
        bound._lacks_receiver = not inspect.ismethod(bound._function)
        functools.update_wrapper(bound, bound._function, updated=())
        return bound

    def __get_pydantic_core_schema__(self, _: object, handler: Callable[[object], Any]) -> Any:
        """A framework that takes functions, such as FastMCP, has pydantic read and call them."""
        if self.needs_approval:
            raise TypeError(
                f"`{self.name}` needs approval, which a plain call skips; use an adapter, such as `add_tools`"
            )
        return handler(self._function)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """It is pickled by its name, as its function was. cloudpickle sends what is in `__main__` by value."""
        if inspect.ismethod(self._function):
            return self._function.__reduce__()
        name = self._function.__qualname__
        is_importable = self.__module__ != "__main__" and "<" not in name
        if is_importable or ("cloudpickle" not in sys._getframe(1).f_globals["__name__"]):
            return name
        return FunctionTool, (self._function, self.name, self.description, self.title, self.meta, {})

    @property
    def input_schema(self) -> dict[str, Any]:
        if self._lacks_receiver:
            raise TypeError(f"`{self.name}` is a method; take it from an instance, and not from its class")
        return self._signature().input_schema

    @property
    def output_schema(self) -> dict[str, Any] | None:
        return self._signature().output_schema

    def _validate(self, arguments: str) -> None:
        self._signature().read(self._accept(arguments))

    def _prepare(self, arguments: str, context: Context) -> Callable[[], Any]:
        return self._signature().apply(self._function, arguments, context)

    def _write(self, result: object) -> Any:
        return write_result(self._signature().output, result)


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, R], /) -> FunctionTool[P, R]: ...


@overload
def tool(
    function: Callable[P, R],
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    meta: Mapping[str, Any] | None = None,
    needs_approval: bool = False,
) -> FunctionTool[P, R]: ...


@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    meta: Mapping[str, Any] | None = None,
    needs_approval: bool = False,
) -> _Decorator: ...


def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    meta: Mapping[str, Any] | None = None,
    needs_approval: bool = False,
) -> Any:
    """Makes a tool of a sync or async function or a method, from its type hints and its docstring."""
    # A hint that is written as a string may name a class that is local to the caller.
    caller = sys._getframe(1)
    local_names = {} if caller.f_locals is caller.f_globals else dict(caller.f_locals)

    if needs_approval:
        meta = {**(meta or {}), "needsApproval": True}

    def decorate(function: Callable[P, R]) -> FunctionTool[P, R]:
        return FunctionTool(function, name, description, title, meta, local_names)

    return decorate if function is None else decorate(function)
