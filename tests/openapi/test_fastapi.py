"""Uses a real FastAPI app through its own document: from the command line, and through `serve` with an MCP client."""

import asyncio
import base64
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.request import urlopen

import uvicorn
from library import KEY, Shelved, app, books
from mcp import Client, StdioServerParameters

BINARY = str(Path(os.environ["BIN"], "standard-tool"))
ENVIRONMENT = {**os.environ, "LIBRARY_KEY": KEY}
IMAGE = base64.b64encode(b"\x89PNG\r\n\x1a\n\x00\xff").decode()
EMMA = {"title": "Emma", "pages": 474, "author": {"name": "Jane Austen"}}

listener = socket.create_server(("127.0.0.1", 0))
URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
folder = tempfile.TemporaryDirectory()
DOCUMENT = Path(folder.name, "openapi.json")
SOURCE = ["--from", str(DOCUMENT), "--base-url", URL, "--header", "X-Key: ${LIBRARY_KEY}"]


def setUpModule() -> None:
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    unittest.addModuleCleanup(folder.cleanup)
    with urlopen(f"{URL}/openapi.json") as response:
        DOCUMENT.write_bytes(response.read())


def run(*words: str, source: list[str] = SOURCE) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BINARY, *source, *words], capture_output=True, text=True, env=ENVIRONMENT, timeout=60)


class Manual(unittest.TestCase):
    """The shell samples of two pages, with the app's address and the binaries that are built already."""

    def started(self, page: str) -> list[subprocess.Popen[str]]:
        text = Path(os.environ["ROOT"], "docs", page).read_text()
        text = text.replace("http://127.0.0.1:8000", URL).replace("cargo run -p orders --", "orders")
        lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
        return [self.start(line) for line in lines]

    def start(self, line: str) -> subprocess.Popen[str]:
        env = {**ENVIRONMENT, "PATH": os.environ["BIN"] + os.pathsep + os.environ["PATH"]}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = self.enterContext(subprocess.Popen(["bash", "-c", f"exec {line}"], cwd=folder.name, env=env, **pipes))
        self.addCleanup(process.kill)
        return process

    def test_openapi(self) -> None:
        self.enterContext(patch.dict(books, {1: Shelved(id=1, branch="main", **EMMA)}))
        for process, wanted in zip(self.started("openapi.md"), ["get_book", "Jane Austen", "Jane Austen"], strict=True):
            self.assertIn(wanted, process.communicate(timeout=60)[0])
            self.assertEqual(process.returncode, 0)

    def test_form(self) -> None:
        orders, library = self.started("form.md")
        for process in (orders, library):
            notice = process.stdout.readline()
            self.assertIn("serving the form at http://127.0.0.1:", notice)
            with urlopen(notice.split()[-1], timeout=60) as page:
                self.assertEqual(page.headers.get_content_type(), "text/html")


class CommandLine(unittest.TestCase):
    def result(self, *words: str) -> Any:
        done = run(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def refusal(self, status: int, *words: str, source: list[str] = SOURCE) -> str:
        done = run(*words, source=source)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        return done.stderr

    def test_creates_reads_and_deletes(self) -> None:
        fields = ["branch=Rue d'Été #2", "title=007", "pages=9", "author.name=Ian", "tags=a b", "tags=c&d"]
        book = self.result("call", "add_book", *fields)
        self.assertEqual((book["branch"], book["title"], book["tags"]), ("Rue d'Été #2", "007", ["a b", "c&d"]))
        self.assertEqual(self.result("call", "get_book", f"id={book['id']}"), book)
        self.assertEqual(self.result("call", "get_book", f"id={book['id']}", "--check-output"), book)
        self.assertEqual(self.result("call", "find_books", "tag=c&d", "tag=a b"), [book])

        self.assertEqual(self.result("call", "remove_book", f"id={book['id']}"), "HTTP 204 No Content")
        self.assertIn("HTTP 404 Not Found", self.refusal(1, "call", "get_book", f"id={book['id']}"))

    def test_invalid_input_is_refused_by_the_schema_or_else_by_the_server(self) -> None:
        add = ["call", "add_book", "branch=main", "--input", json.dumps(EMMA)]
        message = self.refusal(2, *add, "pages=0", "author.name=", "genre=poetry")
        for place in ("pages:", "author.name:", "genre:"):
            self.assertIn(place, message)
        self.assertRegex(self.refusal(1, *add, "title=EMMA"), "HTTP 422.*must not be all capitals")

    def test_a_list_within_an_exploded_object_repeats_its_name(self) -> None:
        self.enterContext(patch.dict(books, {1: Shelved(id=1, branch="main", tags=["a", "b"], **EMMA)}, clear=True))
        schema = {"type": "object", "properties": {"tag": {"type": "array", "items": {"type": "string"}}}}
        operation = {"operationId": "find", "parameters": [{"name": "filter", "in": "query", "schema": schema}]}
        file = Path(folder.name, "exploded.json")
        file.write_text(json.dumps({"openapi": "3.1.0", "paths": {"/books": {"get": operation}}}))
        for tags, count in (["a", "b"], 1), (["a", "c"], 0):
            arguments = json.dumps({"filter": {"tag": tags}})
            done = run("call", "find", "--input", arguments, source=["--from", str(file), *SOURCE[2:]])
            self.assertEqual(len(json.loads(done.stdout)), count, done.stderr)

    def test_form_header_and_cookie(self) -> None:
        loan = self.result("call", "borrow", "reader=Zoë + co", "book=1", "book=2", "x-desk=north", "card=YQ==")
        self.assertEqual(loan, {"reader": "Zoë + co", "books": [1, 2], "desk": "north", "card": "YQ=="})

    def test_a_file_goes_up_and_comes_back_as_an_image(self) -> None:
        image = [f"image.data={IMAGE}", "image.name=été.png", "image.mime_type=image/png"]
        stored = self.result("call", "set_cover", "id=1", "caption=Front", *image)
        self.assertEqual(stored, {"name": "été.png", "caption": "Front"})
        [media] = self.result("call", "get_cover", "id=1", "--full")["media"]
        self.assertEqual((media["mimeType"], media["data"]), ("image/png", IMAGE))

    def test_lists_of_files_optional_files_and_bytes_go_up(self) -> None:
        first, second = ({"data": IMAGE, "name": name} for name in "ab")
        files = {"pages": [first, second], "notes": first}
        stored = {"pages": {"a": 10, "b": 10}, "notes": 10, "index": None}
        self.assertEqual(self.result("call", "add_scans", "--input", json.dumps(files)), stored)
        with_index = json.dumps({**files, "index": second})
        self.assertEqual(self.result("call", "add_scans", "--input", with_index), {**stored, "index": "b"})

    def test_a_pin_is_sent_and_hidden(self) -> None:
        add = ["call", "add_book", "--input", json.dumps(EMMA), "--pin", "branch=east", "--pin", 'tags:=["new"]']
        book = self.result(*add)
        self.assertEqual((book["branch"], book["tags"]), ("east", ["new"]))
        self.assertIn("branch", self.refusal(2, *add, "branch=west"))
        self.assertIn("cannot pin `brunch`", self.refusal(2, "list", "--pin", "brunch=east"))

    def test_a_wrong_key_is_not_repeated(self) -> None:
        message = self.refusal(1, "call", "get_book", "id=1", source=[*SOURCE[:4], "--header", "X-Key: wrong-key"])
        self.assertIn("[hidden] is not a key", message)

    def test_without_a_base_url_nothing_is_sent(self) -> None:
        self.assertIn("names no server", self.refusal(3, "call", "get_book", "id=1", source=SOURCE[:2]))

    def test_a_skipped_operation_is_named_and_the_rest_are_listed(self) -> None:
        document = json.loads(DOCUMENT.read_bytes())
        document["components"]["schemas"]["Author"] = {"$ref": "people.json"}
        broken = Path(folder.name, "Broken.JSON")
        broken.write_text(json.dumps(document), encoding="utf-16")
        done = run("list", "--json", source=["--from", str(broken)])
        self.assertEqual(len(json.loads(done.stdout)["tools"]), 7)
        self.assertRegex(done.stderr, "skipped `add_book`: POST .*cannot read the file `people.json`")

    def test_other_files_say_what_they_are(self) -> None:
        file = Path(folder.name, "other")
        for text, flags, expected in [
            ("swagger: 1.2", [], "`1.2` is not supported"),
            ('{"swagger": "1.2"}', [], "`1.2` is not supported"),
            ("openapi: [", [], "not valid YAML"),
            ('{"tools": []}', ["--check-output"], "--check-output is for an OpenAPI document"),
        ]:
            file.write_text(text)
            self.assertIn(expected, self.refusal(2, "list", *flags, source=["--from", str(file)]))


class Serve(unittest.TestCase):
    def test_creates_reads_and_is_given_invalid_input(self) -> None:
        asyncio.run(self.converse())

    async def converse(self) -> None:
        async with Client(StdioServerParameters(command=BINARY, args=[*SOURCE, "serve"], env=ENVIRONMENT)) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertTrue(tools["remove_book"].annotations.destructive_hint)
            self.assertIsNone(tools["add_book"].output_schema)
            self.assertNotIn("key", str(tools).lower())

            added = json.loads((await client.call_tool("add_book", {"branch": "main", **EMMA})).content[0].text)
            read = await client.call_tool("get_book", {"id": added["id"]})
            self.assertEqual(json.loads(read.content[0].text)["author"], {"name": "Jane Austen", "born": None})

            for change, expected in [({"pages": 0}, "pages:"), ({"title": "EMMA"}, "must not be all capitals")]:
                refused = await client.call_tool("add_book", {"branch": "main", **EMMA, **change})
                self.assertTrue(refused.is_error)
                self.assertIn(expected, refused.content[0].text)

            await client.call_tool(
                "set_cover", {"id": 2, "caption": "Back", "image": {"data": IMAGE, "mime_type": "image/png"}}
            )
            [image] = (await client.call_tool("get_cover", {"id": 2})).content
            self.assertEqual((image.type, image.mime_type, image.data), ("image", "image/png", IMAGE))
