"""Compares `lint` with an independent judge of what providers accept, on schemas as they were written.

A tool agrees when `lint` finds an error in it exactly if the judge refuses its name or its input schema.
Exit status: 0 if at least 97% of the tools agree on every target, and otherwise 1.
"""

import argparse
import importlib
import json
import re
import runpy
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

LEAST_AGREEMENT = 0.97


def linted(binary, target, file):
    """The rules of each tool's errors."""
    provider, _, strict = target.partition(":")
    line = [binary, "--from", file, "lint", "--json", "--to", provider, *(["--strict"] if strict else [])]
    done = subprocess.run(line, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    errors = defaultdict(set)
    for finding in json.loads(done.stdout):
        if finding["severity"] == "error":
            errors[finding["tool"]].add(finding["rule"])
    return errors


def judged(judge, engines, target, tool):
    """The judge's rules that a tool breaks."""
    name, _, strict = target.partition(":")
    provider = judge.PROVIDERS[name]
    dialect = provider.strict if strict else provider.plain
    if name == "gemini-openapi":
        # This target also serves Vertex, whose rules the judge keeps under `portable`.
        dialect = dialect | {rule: test for rule, test in judge.rules.PORTABLE.items() if rule.startswith("vertex:")}
    broken = {rule for _, rule in judge.rules.broken(dialect, tool["inputSchema"])}
    # The judge leaves vLLM to the real grammar engines.
    if name == "vllm" and not broken and (fault := engines(tool["inputSchema"])):
        broken.add(fault)
    return broken if re.fullmatch(provider.name, tool["name"]) else broken | {"the name"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, help="the standard-tool binary")
    parser.add_argument("--judge", required=True, help="the folder that holds `judge` and `grammars`")
    parser.add_argument("--list", action="store_true", help="print each tool that disagrees")
    parser.add_argument("files", nargs="+", type=Path, help="MCP tools/list results")
    options = parser.parse_args()
    sys.path.insert(0, options.judge)
    judge = importlib.import_module("judge.providers")
    engines = runpy.run_path(str(Path(options.judge, "grammars")))["fault"]
    targets = [*judge.PROVIDERS, *(f"{name}:strict" for name, it in judge.PROVIDERS.items() if it.strict)]
    lists = {file: json.loads(file.read_bytes())["tools"] for file in options.files}
    total = sum(map(len, lists.values()))

    status = 0
    print("lint against the judge    tools  refused  lint only  judge only   agree")
    for target in targets:
        refused, ours_only, theirs_only = 0, [], []
        for file, tools in lists.items():
            errors = linted(options.bin, target, file)
            for tool in tools:
                ours, theirs = errors[tool["name"]], judged(judge, engines, target, tool)
                refused += bool(theirs)
                if bool(ours) != bool(theirs):
                    (ours_only if ours else theirs_only).append(f"{file.stem}/{tool['name']}: {sorted(ours | theirs)}")
        agreement = 1 - (len(ours_only) + len(theirs_only)) / total
        print(f"{target:24} {total:6} {refused:8} {len(ours_only):10} {len(theirs_only):11} {agreement:7.1%}")
        if options.list or agreement < LEAST_AGREEMENT:
            for side, lines in (("lint", ours_only), ("judge", theirs_only)):
                for line in lines:
                    print(f"    {side} only: {line}")
        status |= agreement < LEAST_AGREEMENT
    return status


if __name__ == "__main__":
    sys.exit(main())
