"""`--from URL`, `--from -` and `--reference-root`, and what only the whole binary can show."""

import gzip
import json
import os
import subprocess
import threading
import unittest
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Answer = tuple[int, dict[str, str], bytes]

ID, AMOUNT = "123456789012345678901", "12345678901234567.89"
FIELDS = {"id": {"type": "integer"}, "amount": {"type": "number"}, "more": {}}
PAY = {"operationId": "pay", "requestBody": {"content": {"application/json": {"schema": {"properties": FIELDS}}}}}


def document(server: str | None = None, operation: Any = PAY) -> str:
    servers = [{"url": server}] if server else []
    return json.dumps({"openapi": "3.1.0", "servers": servers, "paths": {"/pay": {"post": operation}}})


def run(*words: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = [Path(os.environ["BIN"], "standard-tool"), *words]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60)


class Sources(unittest.TestCase):
    def serve(self, get: Callable[[str, str | None], Answer]) -> tuple[str, list[tuple[str, str | None]]]:
        """A server that echoes each POST. It gives its URL, and the path and key of each request."""
        seen: list[tuple[str, str | None]] = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.answer(*get(self.path, self.headers["X-Key"]))

            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                self.answer(200, {"Content-Type": "application/json"}, body)

            def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
                seen.append((self.path, self.headers["X-Key"]))
                self.send_response(status)
                for name, value in {**headers, "Content-Length": str(len(body))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", seen

    def publish(self, text: str) -> tuple[str, list[tuple[str, str | None]]]:
        return self.serve(lambda *_: (200, {"Content-Encoding": "gzip"}, gzip.compress(text.encode())))

    def succeeds(self, *words: str, stdin: str = "") -> str:
        done = run(*words, stdin=stdin)
        self.assertEqual(done.returncode, 0, done.stderr)
        return "".join(done.stdout.split())

    def fails(self, status: int, *words: str, stdin: str = "") -> str:
        done = run(*words, stdin=stdin)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def test_a_relative_server_is_resolved_against_the_url(self) -> None:
        for server, path in [(None, "/pay"), ("/v1", "/v1/pay"), ("v2", "/docs/v2/pay"), (".", "/docs/pay")]:
            url, seen = self.publish(document(server))
            self.succeeds("--from", f"{url}/docs/api?token=1", "--header", "X-Key: k", "call", "pay")
            self.assertEqual(seen, [("/docs/api?token=1", "k"), (path, "k")])

    def test_another_server_is_called_only_as_the_base_url(self) -> None:
        api, called = self.publish("")
        for server in (api, api.removeprefix("http:")):
            url, fetched = self.publish(document(server))
            source = ["--from", url, "--header", "X-Key: k"]
            self.assertIn("pay(", self.succeeds(*source, "list"))
            self.assertIn("--base-url", self.fails(3, *source, "call", "pay"))
        self.assertEqual(called, [])
        self.succeeds(*source, "--base-url", api, "call", "pay")
        self.assertEqual((fetched[-1], called), (("/", None), [("/pay", "k")]))

    def test_the_host_of_a_document_gets_the_headers_if_it_asks(self) -> None:
        api, _ = self.publish("")
        url, seen = self.serve(lambda _, key: (200, {}, document().encode()) if key else (401, {}, b""))
        self.succeeds("--from", url, "--header", "X-Key: k", "--base-url", api, "list")
        self.assertEqual(seen, [("/", None), ("/", "k")])

    def test_a_redirect_is_followed_within_the_origin_only(self) -> None:
        elsewhere, reached = self.publish(document())
        moves = {"/in": "/v2/api", "/out": elsewhere, "/loop": "/loop"}
        found = (200, {}, document(".").encode())
        url, seen = self.serve(lambda path, _: (302, {"Location": moves[path]}, b"") if path in moves else found)
        self.succeeds("--from", f"{url}/in", "call", "pay")
        self.assertEqual(seen[-1], ("/v2/pay", None))
        self.assertIn(elsewhere, self.fails(3, "--from", f"{url}/out", "list"))
        self.assertIn("more than 10 redirects", self.fails(3, "--from", f"{url}/loop", "list"))
        self.assertEqual(reached, [])

    def test_a_url_without_a_document_says_so_and_keeps_its_key(self) -> None:
        bomb = gzip.compress(b" " * 2**20) * 129
        for answer, status, expected in [
            ((404, {}, b""), 3, "HTTP 404"),
            ((200, {}, b"<!doctype html>"), 2, "is a web page"),
            ((200, {"Content-Encoding": "gzip"}, bomb), 2, "limit of 128 MiB"),
        ]:
            url, _ = self.serve(lambda *_, answer=answer: answer)
            message = self.fails(status, "--from", f"{url}/api?key=SECRET", "list")
            self.assertIn(expected, message)
            self.assertNotIn("SECRET", message)

    def test_only_a_file_may_refer_to_files(self) -> None:
        folder = Path(self.enterContext(TemporaryDirectory()))
        main = folder / "api" / "main.json"
        main.parent.mkdir()
        main.write_text(document(operation={"$ref": str(folder / "pay.json")}))
        (folder / "pay.json").write_text(json.dumps(PAY))
        widened = ["--reference-root", str(folder), "list"]
        self.assertIn("--reference-root", run("--from", str(main), "list").stderr)
        self.assertIn("pay(", self.succeeds("--from", str(main), *widened))

        url, seen = self.publish(main.read_text())
        for source in ("-", url):
            self.assertIn("never fetched", run("--from", source, "list", stdin=main.read_text()).stderr)
            self.assertIn("read from a file", self.fails(2, "--from", source, *widened, stdin=main.read_text()))
        self.assertEqual({path for path, _ in seen}, {"/"})

    def test_standard_input_has_one_reader(self) -> None:
        url, seen = self.publish("")
        for words in (["call", "pay", "--input", "-"], ["serve"], ["answer", "--to", "anthropic"]):
            self.assertIn("can't both read", self.fails(2, "--from", "-", *words, stdin=document(url)))
        self.assertEqual(seen, [])

    def test_long_numbers_go_out_and_come_back(self) -> None:
        url, _ = self.publish("")
        expected = f'{{"id":{ID},"amount":{AMOUNT},"more":[{ID}]}}'
        for words in (
            [f"id={ID}", f"amount={AMOUNT}", f"more:=[{ID}]"],
            [f"id:={ID}", f"amount:={AMOUNT}", f"more:=[{ID}]", "--raw"],
            ["--input", expected, "--closed"],
            ["--input", expected, f"id={ID}"],
        ):
            self.assertEqual(self.succeeds("--from", "-", "call", "pay", *words, stdin=document(url)), expected)
        full = self.succeeds("--from", "-", "call", "pay", "--input", expected, "--full", stdin=document(url))
        self.assertIn(f'"value":{expected}', full)
