"""Tools from MCP servers and OpenAPI documents, which Rust imports and calls."""

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Self

from . import _native
from ._blocking import on_a_thread
from ._json import dumps
from ._set import ToolSet

# How often a wait looks up, for Ctrl-C.
_INTERVAL = 0.05


class Connection:
    """MCP servers that start in a `with` or `async with` block, which gets their tools, and stop at its end.

    A server that can't be reached is a `ConnectionError` or, if others can, a warning.
    """

    def __init__(self, connect: Callable[[], _native.Connection]) -> None:
        self._connect = connect
        self._open: list[_native.Connection] = []

    def __enter__(self) -> ToolSet:
        self._open.append(native := self._connect())
        try:
            while (ready := native.wait(_INTERVAL)) is None:
                pass
            return _imported(ToolSet(), *ready)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        self._open.pop().close()

    async def __aenter__(self) -> ToolSet:
        self._open.append(native := self._connect())
        try:
            while (ready := await on_a_thread(functools.partial(native.wait, _INTERVAL))) is None:
                pass
            return _imported(ToolSet(), *ready)
        except BaseException:
            await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        await on_a_thread(self._open.pop().close)

    def __iter__(self) -> NoReturn:
        raise TypeError("the servers have not started; write `with from_mcp(..) as tools:`")


class ImportedSet(ToolSet):
    """It holds no connection. It also works in a `with` block, as the other sources do."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass


def from_mcp(
    server: Sequence[str | os.PathLike[str]] | str,
    *,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Connection:
    """One server: a command with its arguments, or a URL. `timeout` is for each call, in seconds, and 60 unless given.

    A URL without an `Authorization` header gets the token of `standard-tool login`.
    """
    if isinstance(server, str) and server.lower().startswith(("http://", "https://")):
        return Connection(functools.partial(_native.Connection.of_url, server, [*(headers or {}).items()], timeout))
    if isinstance(server, str) or not server:
        raise ValueError('give a URL, or a command as a list such as ["npx", "-y", "some-server"]')
    if headers:
        raise ValueError("`headers` are for a URL, and a command has none")
    program, *arguments = (os.fspath(word) for word in server)
    return Connection(functools.partial(_native.Connection.of_command, program, arguments, timeout))


def from_config(
    path: str | os.PathLike[str], *, servers: Iterable[str] | None = None, timeout: float | None = None
) -> Connection:
    """The servers of an MCP client's configuration file, or only those named. A tool is called `SERVER_TOOL`."""
    names = None if servers is None else [servers] if isinstance(servers, str) else list(servers)
    return Connection(functools.partial(_native.Connection.of_file, os.fspath(path), names, timeout))


def from_openapi(
    document: str | os.PathLike[str] | Mapping[str, Any],
    *,
    base_url: str | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> ImportedSet:
    """A tool for each operation of a document: a file, or a dict such as FastAPI's `app.openapi()`."""
    path, text = (None, dumps(document)) if isinstance(document, Mapping) else (os.fspath(document), "")
    tools = ImportedSet()
    _imported(tools, *_native.import_openapi(path, text, base_url, [*(headers or {}).items()], timeout))
    return tools


def _imported(tools: ToolSet, native: _native.Set, missing: list[str]) -> ToolSet:
    for line in missing:
        warnings.warn(line, stacklevel=3)
    tools._native = native
    return tools
