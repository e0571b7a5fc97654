"""Each reader refuses input that would cost without bound, under a cap on memory and processor time."""

import json
import os
import random
import resource
import subprocess
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import IO, Any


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


class Refusing(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_error(400)

    def log_message(self, *words: Any) -> None:
        pass


class Limits(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))

    def save(self, name: str, content: Any) -> Path:
        file = self.folder / name
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    def save_tool(self, name: str, schema: dict[str, Any]) -> Path:
        return self.save(name, {"tools": [{"name": "t", "inputSchema": {"type": "object", **schema}}]})

    def expect(self, words: list[str | Path], status: int, message: str, stdin: IO[bytes] | None = None) -> None:
        command = [Path(os.environ["BIN"], "standard-tool"), *words]
        # Each thread's stack counts as memory, and there is one for each core.
        environment = {**os.environ, "TOKIO_WORKER_THREADS": "2"}
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, env=environment, preexec_fn=cap)
        self.assertEqual(done.returncode, status, done.stderr[:2000])
        self.assertIn(message, done.stderr + done.stdout)

    def test_openapi_documents(self) -> None:
        for name, (text, status, message) in CASES.items():
            with self.subTest(name):
                self.expect(["--from", self.save("document", text), "list"], status, message)

    def test_swagger_operations_that_share_a_large_parameter(self) -> None:
        large = {"name": "a", "in": "query", "type": "string", "description": "x" * 2**20}
        paths = {f"/{n}": {"get": {"parameters": [{"$ref": "#/parameters/a"}]}} for n in range(5_000)}
        document = self.save("document", {"swagger": "2.0", "paths": paths, "parameters": {"a": large}})
        self.expect(["--from", document, "list"], 2, "more than 256 MiB")

    def test_files_that_refer_to_files(self) -> None:
        for n in range(20_001):
            self.save(f"{n}.json", {"properties": {"next": {"$ref": f"{n + 1}.json"}}})
        get = {"parameters": [{"name": "a", "in": "query", "schema": {"$ref": "0.json"}}]}
        document = self.save("document", {"openapi": "3.1.0", "paths": {"/": {"get": get}}})
        self.expect(["--from", document, "list"], 2, "20000 files")

    def test_an_error_after_a_large_secret_argument(self) -> None:
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Refusing))
        Thread(target=server.handle_request, daemon=True).start()
        schema = {"type": "object", "properties": {"key": {"type": "string", "writeOnly": True}}}
        post = {"operationId": "save", "requestBody": {"content": {"application/json": {"schema": schema}}}}
        document = self.save("document", {"openapi": "3.1.0", "paths": {"/": {"post": post}}})
        arguments = self.save("arguments", {"key": random.Random(1).randbytes(6 << 20).hex()})
        base = f"http://127.0.0.1:{server.server_port}"
        self.expect(["--from", document, "--base-url", base, "call", "save", "--input", f"@{arguments}"], 1, "HTTP 400")

    def test_configurations(self) -> None:
        self.expect(["--config", "/dev/zero", "servers"], 2, "16 MiB")
        many = {"mcpServers": {f"s{n}": {"command": "a"} for n in range(100_000)}}
        for content, message in [(many, "256 servers"), ('{"a":' * 1_000_000, "nesting")]:
            self.expect(["--config", self.save("servers.json", content), "servers"], 2, message)

    def test_streams(self) -> None:
        answer: list[str | Path] = ["--from", self.save_tool("tools", {}), "answer", "--to", "openai-chat", "--stream"]
        with open("/dev/zero", "rb") as endless:
            self.expect(answer, 2, "128 MiB", endless)
        with self.save("deep", "data: " + '{"a":' * 1_000_000 + "}" * 1_000_000).open("rb") as deep:
            self.expect(answer, 2, "recursion limit", deep)

    def test_a_search_query(self) -> None:
        self.expect(["--from", self.save_tool("tools", {}), "search", "a " * 60_000], 2, "4096 characters")

    def test_a_diff_whose_example_doubles_at_each_level(self) -> None:
        def doubling(last: dict[str, Any]) -> dict[str, Any]:
            definitions = {"60": last}
            for n in range(60):
                fields = {name: {"$ref": f"#/$defs/{n + 1}"} for name in "ab"}
                definitions[str(n)] = {"type": "object", "properties": fields, "required": ["a", "b"]}
            return {"$ref": "#/$defs/0", "$defs": definitions}

        old = self.save_tool("old", doubling({"type": "string"}))
        new = self.save_tool("new", doubling({"type": "string", "maxLength": 1}))
        self.expect(["--from", new, "diff", old], 0, "1 unproven")
