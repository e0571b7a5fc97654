import itertools
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false", PYDANTIC_AI_NO_BANNER="1")

SERIALS = itertools.count()


class Model(ThreadingHTTPServer):
    """A provider on loopback. It sends what is scripted, and then, as OpenAI's Responses API, the last tool result."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []

    def will_call(self, name, arguments):
        id = f"call_{len(self.script) + len(self.requests) + 1}"
        call = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "status": "completed"}
        self.script.append(response(call | {"arguments": json.dumps(arguments)}))

    @property
    def declared(self):
        return {tool["name"]: tool for tool in self.requests[0]["tools"]}

    @property
    def results(self):
        return [item["output"] for item in self.requests[-1]["input"] if item.get("type") == "function_call_output"]

    def reply(self):
        if self.script:
            return self.script.pop(0)
        text = {"type": "output_text", "text": f"It says {self.results[-1]}", "annotations": []}
        return response({"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": [text]})


def response(*output):
    usage = {
        "input_tokens": 1,
        "output_tokens": 1,
        "total_tokens": 2,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    facts = {
        "id": f"resp_{next(SERIALS)}",
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "completed",
    }
    return facts | {"output": list(output), "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        reply = self.server.reply()
        is_stream = isinstance(reply, list)
        body = ("".join(map(event_text, reply)) if is_stream else json.dumps(reply)).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def event_text(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@pytest.fixture
def model(monkeypatch):
    with Model() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
