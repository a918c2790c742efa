"""A model on loopback, in the wire formats of Anthropic, Bedrock, OpenAI and the league's sidecar."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-planted-0123456789abcdef"
GOOD = json.dumps({"code": "print('from the model')", "say": "hello", "note": "remember the coal"})
SILENCE = object()
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 900, 20

# The path that each way of asking must use.
ROUTES = {
    "anthropic": "/v1/messages",
    "bedrock": "/model/a-model/invoke",
    "openai": "/v1/chat/completions",
    "league": "/v1/messages",
    "league-chat": "/v1/chat/completions",
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Stopped:
    """A text that ended early, with the reason in Anthropic's word and in OpenAI's."""

    text: str
    stop_reason: str
    finish_reason: str


class ModelServer(ThreadingHTTPServer):
    """Each route answers from its own script of texts, statuses, (status, body[, headers]), Stopped and SILENCE.

    After that it answers GOOD.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts, self.requests = defaultdict(list), defaultdict(list)
        self.before_answering = lambda request: None
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def variables(self, route):
        url = f"http://127.0.0.1:{self.server_port}/{route}"
        return {
            "anthropic": {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url},
            "bedrock": {
                "USE_BEDROCK": "true",
                "BEDROCK_MODEL": "a-model",
                "AWS_BEARER_TOKEN_BEDROCK": KEY,
                "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": url,
            },
            "openai": {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1"},
            "league": {"COWORLD_LLM_ENDPOINT": url, "COWORLD_LLM_MODEL": "anthropic/claude-any"},
            "league-chat": {"COWORLD_LLM_ENDPOINT": url, "COWORLD_LLM_MODEL": "another/model"},
        }[route]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        route, _, path = self.path[1:].partition("/")
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(f"/{path}", {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests[route].append(request)
        self.server.before_answering(request)
        script = self.server.scripts[route]
        answer = (script.pop(0) if script else GOOD) if request.path == ROUTES[route] else 404
        if answer is SILENCE:
            self.server.closing.wait()
        elif isinstance(answer, int):  # real errors quote the key too
            key = request.headers.get("x-api-key") or request.headers.get("authorization")
            self._send(answer, {"type": "error", "error": {"type": "error", "message": f"Trouble with {key}"}})
        elif isinstance(answer, tuple):
            self._send(*answer)
        else:
            answer = answer if isinstance(answer, Stopped) else Stopped(answer, "end_turn", "stop")
            self._send(200, _completion(answer) if "chat" in path else _message(answer))

    def _send(self, status, document, headers=None):
        body = json.dumps(document).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _message(answer):
    usage = {
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS - 10,
        "cache_creation_input_tokens": 10,
        "cache_read_input_tokens": CACHED_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
    }
    content = [{"type": "thinking", "thinking": "{", "signature": ""}, {"type": "text", "text": answer.text}]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": content, "usage": usage}
    return message | {"stop_reason": answer.stop_reason}


def _completion(answer):
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
    }
    choices = [
        {"index": 0, "finish_reason": answer.finish_reason, "message": {"role": "assistant", "content": answer.text}}
    ]
    return {"id": "chat_1", "object": "chat.completion", "created": 0, "model": "m", "choices": choices, "usage": usage}
