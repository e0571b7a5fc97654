"""upgrade.py CHANGELOG MANUAL: applies the changelog's upgrade steps to the samples of the release's manual.

A step is a `diff` block that names its page. Its unchanged and `-` lines must stand in that page exactly once.
"""

import re
import sys
from pathlib import Path


def steps(changelog: str) -> list[tuple[str, str, str]]:
    r"""Each step's page, old text and new text.

    >>> steps("- A break.\n\n  ```diff docs/a.md\n   keep\n  -old\n  +new\n  ```\n")
    [('docs/a.md', 'keep\nold\n', 'keep\nnew\n')]
    """
    found = []
    for indent, page, block in re.findall(r"^( *)```diff (\S+)\n(.*?)^\1```", changelog, re.DOTALL | re.MULTILINE):
        lines = [line.removeprefix(indent) for line in block.splitlines()]
        old, new = ("".join(f"{line[1:]}\n" for line in lines if not line.startswith(mark)) for mark in "+-")
        found.append((page, old, new))
    return found


def upgraded(text: str, old: str, new: str) -> str:
    r"""The page with one step applied.

    >>> upgraded("a\nb\n", "b\n", "c\n")
    'a\nc\n'
    >>> upgraded("a\n", "b\n", "c\n")
    Traceback (most recent call last):
    ValueError: an upgrade step of CHANGELOG.md must match its page once, and matches 0 times: 'b\n'
    """
    if (count := text.count(old)) != 1:
        raise ValueError(
            f"an upgrade step of CHANGELOG.md must match its page once, and matches {count} times: {old!r}"
        )
    return text.replace(old, new)


def main(changelog: str, manual: str) -> None:
    for page, old, new in steps(Path(changelog).read_text(encoding="utf-8")):
        path = Path(manual, page)
        path.write_text(upgraded(path.read_text(encoding="utf-8"), old, new), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
