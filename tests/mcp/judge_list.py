"""Prints each of the judge's rules that the list on standard input breaks: judge_list.py PROVIDER [--strict]"""

import json
import os
import re
import sys

sys.path.insert(0, os.environ["STANDARD_TOOL_JUDGE"])

from judge import rules
from judge.providers import PROVIDERS


def main() -> None:
    name, *flags = sys.argv[1:]
    provider = PROVIDERS[name]
    strict_schemas = []
    for tool in json.load(sys.stdin):
        # OpenAI's clients switch strict mode on for a whole list. Anthropic has room for a few strict tools only.
        is_strict = "--strict" in flags and (name.startswith("openai") or tool["_meta"]["strict"])
        if is_strict:
            strict_schemas.append(tool["inputSchema"])
        if not re.fullmatch(provider.name, tool["name"]):
            print(tool["name"], "is no name")
        for problem in rules.broken(provider.strict if is_strict else provider.plain, tool["inputSchema"]):
            print(tool["name"], *problem)
    if name == "anthropic":
        for problem in rules.over_budget(strict_schemas):
            print(*problem)


if __name__ == "__main__":
    main()
