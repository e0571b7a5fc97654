"""Uses a real Swagger 2.0 service, Flask-RESTX, through the document that it publishes."""

import base64
import json
import logging
import os
import subprocess
import threading
import unittest
from pathlib import Path
from typing import Any

from flask import Flask, request
from flask_restx import Api, Resource, fields
from werkzeug.datastructures import FileStorage
from werkzeug.serving import make_server

app = Flask(__name__)
api = Api(app, prefix="/v1", authorizations={"key": {"type": "apiKey", "in": "header", "name": "X-Key"}})

search = api.parser()
search.add_argument("size", type=int, required=True, location="args")
search.add_argument("tag", action="append", location="args")
search.add_argument("shelf", type=int, action="split", location="args")

upload = api.parser()
upload.add_argument("drawing", type=FileStorage, required=True, location="files")
upload.add_argument("caption", location="form")

part = api.model("Part", {"name": fields.String(required=True), "serial": fields.Integer(min=1)})


@api.route("/parts")
class Parts(Resource):
    @api.expect(search)
    def get(self) -> Any:
        return search.parse_args()

    @api.expect(part, validate=True)
    def post(self) -> Any:
        return {"stored": api.payload, "key": request.headers.get("X-Key")}, 201


@api.route("/parts/<int:number>/drawing")
class Drawing(Resource):
    @api.expect(upload)
    def put(self, number: int) -> Any:
        form = upload.parse_args()
        file = form["drawing"]
        return {"number": number, "caption": form["caption"], "name": file.filename, "hex": file.read().hex()}


class FlaskRestx(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = make_server("127.0.0.1", 0, app)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.document = f"http://127.0.0.1:{server.port}/v1/swagger.json"

    def call(self, *words: str) -> Any:
        command = [Path(os.environ["BIN"], "standard-tool"), "--from", self.document, "call", *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_a_query(self) -> None:
        found = self.call("get_parts", "size=8", "tag=a,b", "tag=c&d", "shelf=1", "shelf=2")
        self.assertEqual(found, {"size": 8, "tag": ["a,b", "c&d"], "shelf": [1, 2]})

    def test_a_body(self) -> None:
        stored = self.call("post_parts", "name=bolt", "serial=123456789012345678901", "--header", "X-Key: k")
        self.assertEqual(stored, {"stored": {"name": "bolt", "serial": 123456789012345678901}, "key": "k"})

    def test_an_upload(self) -> None:
        file = {"data": base64.b64encode(b"\x00\xff\r\n").decode(), "name": "bolt.dxf"}
        stored = self.call("put_drawing", "number=7", "caption=Side", f"drawing:={json.dumps(file)}")
        self.assertEqual(stored, {"number": 7, "caption": "Side", "name": "bolt.dxf", "hex": "00ff0d0a"})
