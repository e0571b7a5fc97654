"""What rewriting changed."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """One change. `kind` is `rewritten`, `loosened`, `not-strict`, `narrowed` or `refused`."""

    provider: str
    tool: str
    path: str
    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.tool}{' at ' if self.path else ''}{self.path}: {self.message}"


def findings(report: str) -> list[Finding]:
    return [Finding(**finding) for finding in json.loads(report)]
