"""Small documents that would cost without bound are refused under a cap on memory and processor time."""

import json
import os
import resource
import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def chain(length: int, copies: int) -> str:
    def link(number: int) -> dict[str, Any]:
        return {"allOf": [{"$ref": f"#/x/{(number + 1) % (length + 1)}"}] * copies}

    get = {"parameters": [{"name": "a", "in": "query", "schema": link(0)}]}
    return json.dumps({"openapi": "3.1.0", "paths": {"/": {"get": get}}, "x": [*map(link, range(length)), {}]})


ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
MERGES = "a0: &a0 {k: x}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 10}]}}\n" for n in range(12))
SHARED = {"paths": {f"/{n}": {"$ref": "#/x"} for n in range(5_000)}, "x": {"get": {"description": "x" * 2**20}}}
CASES = {
    "aliases": ("openapi: 3.1.0\n" + ALIASES, 2, "YAML aliases expand"),
    "merge keys": ("openapi: 3.1.0\n" + MERGES, 2, "YAML aliases expand"),
    "nesting": ("openapi: 3.1.0\nx: " + "[" * 1_000_000, 2, "nested more than 100"),
    "shared component": (json.dumps({"openapi": "3.1.0", **SHARED}), 2, "more than 256 MiB"),
    "long chain": (chain(20_000, 1), 0, "a chain of more than 32"),
    "doubling references": (chain(30, 4), 0, "more than 10000 schemas"),
}


class Limits(unittest.TestCase):
    def test_each_is_refused_within_the_caps(self) -> None:
        for name, (text, status, expected) in CASES.items():
            with self.subTest(name), TemporaryDirectory() as folder:
                file = Path(folder, "document")
                file.write_text(text)
                command = [Path(os.environ["BIN"], "standard-tool"), "--from", file, "list"]
                # Each thread's stack counts as memory, and there is one for each core.
                environment = {**os.environ, "TOKIO_WORKER_THREADS": "2"}
                done = subprocess.run(command, capture_output=True, text=True, env=environment, preexec_fn=cap)
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertIn(expected, done.stderr)
