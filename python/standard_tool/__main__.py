"""`python -m standard_tool MODULE:NAME COMMAND`, where `NAME` is a set, a list of tools or one tool."""

import contextlib
import pkgutil
import sys
from collections.abc import Iterable
from typing import NoReturn

from ._set import ToolSet
from ._tool import Tool


def fail(message: str) -> NoReturn:
    print(f"error: {message}\nusage: python -m standard_tool MODULE:NAME COMMAND", file=sys.stderr)
    raise SystemExit(2)


def main(args: list[str]) -> NoReturn:
    module, _, name = (args[0] if args else "").partition(":")
    if not name or not all(part.isidentifier() for part in module.split(".")):
        fail("name the tools first, as in `shop:tools` for the variable `tools` of shop.py")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            found = pkgutil.resolve_name(f"{module}:")
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        fail(f"there is no module `{module}`, in this folder or among the installed packages")
    tools = getattr(found, name, None)
    if not isinstance(tools, Tool | Iterable):
        fail(f"`{module}` has no set of tools named `{name}`")
    ToolSet([tools] if isinstance(tools, Tool) else tools).main(args[1:], name=module)


if __name__ == "__main__":
    main(sys.argv[1:])
