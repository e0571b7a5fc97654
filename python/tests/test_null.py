"""Null and absence, in a mode where the model must send every field."""

from pydantic import BaseModel

from standard_tool import bind, tool


class Patch(BaseModel):
    assignee: str | None = None


@tool
def update(patch: Patch, days: int | None = 30, note: str | None = None) -> str:
    """Updates an issue."""
    return f"{patch.model_dump(exclude_unset=True)} {days} {note}"


def test_a_model_s_field_and_a_default_keep_both_states():
    openai = bind("openai-chat", [update], strict=True)
    for word, expected in [("omit", "{} 30 None"), ("null", "{'assignee': None} None None")]:
        special = {"special": word}
        call = openai.call("1", "update", {"patch": {"assignee": special}, "days": special, "note": None})
        assert call.run().value == expected
