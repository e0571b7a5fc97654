"""The command line, on a set of Python's tools."""

import contextlib
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from ._blocking import run_to_end, shared_loop
from ._context import Context
from ._session import ServingSession
from ._set import ToolSet


def run_command(tools: ToolSet, args: Sequence[str] | None, name: str | None, context: Context) -> int:
    """Rust has this thread, and the tools run on the shared loop. It gives the exit status."""
    session = ServingSession(tools._functions, context, shared_loop())
    name = name or Path(sys.argv[0]).stem
    with contextlib.ExitStack() as stack:
        # Standard output carries results and the protocol, so a tool's `print` must not reach it.
        sys.stdout.flush()
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        if threading.current_thread() is threading.main_thread():
            # Rust hears Ctrl-C, and ends the command.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        stack.callback(run_to_end, session.close)
        words = list(sys.argv[1:] if args is None else args)
        return session.native.run_command(tools._native, name, words, context._on_approval is not None)
