"""A local server that speaks the Responses API, and answers with whatever a test's script yields."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

from lab.games.factory_sim.builder import play_builder


def function_call(name, arguments, call_id):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": text}


def message(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def reasoning(turn):
    summary = [{"type": "summary_text", "text": f"thought {turn}"}]
    return {"type": "reasoning", "id": f"rs_{turn}", "summary": summary, "encrypted_content": f"sealed-{turn}"}


def like_the_builder(task):
    """A model that knows nothing but the tool outputs in its requests."""
    calls, outputs = Queue(), Queue()

    def call(name, arguments):
        calls.put((name, arguments))
        return "" if name == "finish" else outputs.get()

    threading.Thread(target=play_builder, args=(task, call), daemon=True).start()

    def answer(request, turn):
        if turn:
            outputs.put(request["input"][-1]["output"])
        return [reasoning(turn), function_call(*calls.get(timeout=60), f"call_{turn}")]

    return answer


@contextmanager
def serving(answer):
    """`answer(request, turn)` gives output items, an HTTP status, or the text of a chat completion."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            given = answer(requests[-1], len(requests) - 1)
            if self.path == "/v1/responses":
                body = {"object": "response", "status": "completed", "output": given}
                body["usage"] = {"input_tokens": 100, "output_tokens": 10}
            else:
                text, reason = given if isinstance(given, tuple) else (given, "stop")
                body = {
                    "choices": [
                        {"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": text}}
                    ]
                }
            data = json.dumps(body).encode()
            self.send_response(given if isinstance(given, int) else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
