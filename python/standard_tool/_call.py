"""One call, from the model's reply to its outcome."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._blocking import refuse_within_a_loop
from ._context import CallId, Context, given
from ._errors import ToolError, relocate, to_json, tool_error
from ._json import dumps, well_formed
from ._media import outcome_parts
from ._session import Session, Start, Step
from ._set import ToolSet
from ._tool import InHandler, Tool, arguments_text, leaving, written
from ._typed import write_result


class Outcome:
    """How a call ended. `Bound.results` puts it in the provider's shape."""

    def __init__(self, call: "Call", native: _native.Outcome, value: Any, error: ToolError | None) -> None:
        self._native = native
        self.id = call.id
        self.tool = call.tool
        self.value = value
        """The result as JSON data, or None if there is an error."""
        if error is None and (failure := native.failure()):
            error = tool_error(json.loads(failure))
        self.error = error
        """What the model will read. Its `__cause__` is for your log, and is not sent."""

    def __repr__(self) -> str:
        return f"<Outcome {self.id} of {self.tool}: {self.error.kind if self.error else 'ok'}>"


class Call:
    """One call from a model, decoded and not yet run. Answering uses it up, so a handler runs at most once."""

    def __init__(self, native: _native.Call, tools: ToolSet | Mapping[str, Tool]) -> None:
        self._native = native
        self._tools = tools
        call_id, name, is_known = native.identity()
        self.id = call_id
        self.tool = name
        """The tool's own name, or what the model said if there is no such tool."""
        known = tools._all if isinstance(tools, ToolSet) else tools
        self.definition = known.get(name) if is_known else None
        """The tool itself, if there is one."""
        self.error: ToolError | None = None
        """Why the call will not run."""
        self._refusal: str | None = None
        try:
            self._text = native.arguments()
        except ToolError as error:
            self._text, self.error = "null", error.with_traceback(None)

    @property
    def needs_approval(self) -> bool:
        """Whether `run` will ask the context's `on_approval` first."""
        return self.definition is not None and self.definition.needs_approval

    @functools.cached_property
    def arguments(self) -> Any:
        """In the tool's own form. They have passed its JSON Schema, and pydantic has its say in `validate` or `run`."""
        return json.loads(self._text)

    def _edited(self) -> str | None:
        """The arguments, if they were changed in place. Otherwise they keep the digits that the model wrote."""
        if "arguments" not in vars(self) or self.arguments == json.loads(self._text):
            return None
        return arguments_text(self.arguments)

    def with_arguments(self, arguments: object) -> "Call":
        """This call with other arguments, in the tool's own form. One that the provider cut still doesn't run."""
        return Call(self._native.with_arguments(dumps(arguments)), self._tools)

    def validate(self) -> "Call":
        """Asks pydantic too, without running the tool. A refusal shows in `error`."""
        if self.error or self.definition is None:
            return self
        try:
            with InHandler():
                self.definition._validate(self._edited() or self._text)
        except ToolError as error:
            self._refusal = to_json(error)
            relocate(error, self._native.explain(self._refusal))
            self.arguments, self.error = None, error
        return self

    def run(self, context: Context | None = None) -> Outcome:
        """Runs the tool, if the call is good. The context gains the call's id, as a `CallId`."""
        if self._is_async:
            refuse_within_a_loop("run_async")
        context, native = self._context(context), self._claim()
        if isinstance(self._tools, ToolSet):
            return self._ended(*self._tools._session(_start(native, context), context))
        if self.error or self.definition is None:
            return self._refused(native)
        try:
            tool, edited = self.definition, self._edited()
            result = tool._run(edited, context) if edited else tool._run_checked(self._text, context)
        except ToolError as error:
            error._has_left_a_tool = True
            return self._failure(native, error)
        return self._success(native, result)

    async def run_async(self, context: Context | None = None) -> Outcome:
        """As `run`. A sync handler gets a thread."""
        context, native = self._context(context), self._claim()
        if isinstance(self._tools, ToolSet):
            return self._ended(*await self._tools._session_async(_start(native, context), context))
        if self.error or self.definition is None:
            return self._refused(native)
        try:
            tool, edited = self.definition, self._edited()
            result = await (
                tool._run_async(edited, context) if edited else tool._run_checked_async(self._text, context)
            )
        except ToolError as error:
            error._has_left_a_tool = True
            return self._failure(native, error)
        return self._success(native, result)

    def run_approved(self, context: Context | None = None) -> Outcome:
        """As `run`, for a call that you have had approved yourself. It covers these arguments, and no nested call."""
        return self.run(given(context)._approved())

    async def run_approved_async(self, context: Context | None = None) -> Outcome:
        """As `run_approved`. A sync handler gets a thread."""
        return await self.run_async(given(context)._approved())

    def deny(self, reason: str) -> Outcome:
        """Answers without running the tool. The model reads the reason."""
        return Outcome(self, self._native.deny(well_formed(reason)), None, None)

    def finish(self, result: object) -> Outcome:
        """Answers with a result from elsewhere, such as a cache, or with a `ToolError`."""
        if isinstance(result, ToolError):
            return self._failure(self._native, result)
        return self._success(self._native, written(result, functools.partial(write_result, None)))

    def __repr__(self) -> str:
        """Leaves out the arguments, which may be private."""
        return f"<Call {self.id} of {self.tool}>"

    @property
    def _is_async(self) -> bool:
        if isinstance(self._tools, ToolSet):
            return self._tools._is_async(self.tool)
        return self.error is None and self.definition is not None and self.definition._is_async

    def _claim(self) -> _native.Call:
        """A set runs the arguments that Rust has, so an edit in place must reach it."""
        if isinstance(self._tools, ToolSet) and not self.error and (edited := self._edited()):
            return self._native.with_arguments(edited)
        return self._native.claim()

    def _context(self, context: Context | None) -> Context:
        context = given(context)
        return context.with_values(CallId(self.id)) if self.id else context

    def _success(self, native: _native.Call, result: object) -> Outcome:
        return Outcome(self, native.succeed(*outcome_parts(result)), result, None)

    def _ended(self, session: Session, outcome: Step) -> Outcome:
        answered = session.native.answer()
        try:
            with leaving():
                return Outcome(self, answered, session.result(outcome), None)
        except ToolError as error:
            return Outcome(self, answered, None, error)

    def _refused(self, native: _native.Call) -> Outcome:
        return Outcome(self, native.fail(self._refusal) if self._refusal else native.reject(), None, self.error)

    def _failure(self, native: _native.Call, error: ToolError) -> Outcome:
        text = to_json(error)
        relocate(error, native.explain(text))
        return Outcome(self, native.fail(text), None, error)


def _start(native: _native.Call, context: Context) -> Start:
    return lambda session: session.start_call(native, context._on_approval is not None, context._is_approved)
