"""A scripted model on loopback, for Claude Code and Codex.

Their requests use features that no public schema lists, so it checks nothing and only keeps them.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex

INPUT, CACHED, OUTPUT = 100, 1000, 40
USAGE_LIMIT, BAD_KEY = "usage limit", "bad key"


class ModelServer(ThreadingHTTPServer):
    """A reply is a tool's name with its arguments, a last word, `USAGE_LIMIT` or `BAD_KEY`."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.resets_at = list(replies), [], None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        """This status makes Codex give up WebSockets at once."""
        self.send_error(426)

    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        write = {"/v1/messages": _messages, "/v1/responses": _responses}.get(
            self.path.split("?")[0]
        )
        if not write:
            return self.send_error(404)
        server.requests.append(request := json.loads(body) | {"received": time.time()})
        reply = server.replies.pop(0) if server.replies else "I have finished."
        if reply == USAGE_LIMIT:
            return self._refuse()
        if reply == BAD_KEY:
            error = {"type": "authentication_error", "message": "Invalid API key"}
            return self._send(401, {}, json.dumps({"type": "error", "error": error}))
        events = write(request["model"], reply)
        text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return self._send(200, {"Content-Type": "text/event-stream"}, text)

    def _refuse(self):
        resets_at = self.server.resets_at = int(time.time()) + 3
        headers = {
            "Content-Type": "application/json",
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "anthropic-ratelimit-unified-reset": resets_at,
            "x-codex-primary-used-percent": 100,
            "x-codex-primary-window-minutes": 300,
            "x-codex-primary-reset-at": resets_at,
        }
        kind = "usage_limit_reached" if "responses" in self.path else "rate_limit_error"
        error = {"type": kind, "message": "The usage limit was reached", "resets_at": resets_at}
        self._send(429, headers, json.dumps({"type": "error", "error": error}))

    def _send(self, status, headers, text):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(text)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


def _messages(model, reply):
    usage = {"input_tokens": INPUT, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": f"msg_{token_hex(8)}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [({"type": "thinking", "thinking": "", "signature": "s"}, "thinking", "Let me think.")]
    if isinstance(reply, str):
        blocks.append(({"type": "text", "text": ""}, "text", reply))
    else:
        use = {"type": "tool_use", "id": f"toolu_{token_hex(8)}", "name": f"mcp__arc__{reply[0]}"}
        blocks.append((use | {"input": {}}, "partial_json", json.dumps(reply[1])))
    for index, (block, field, text) in enumerate(blocks):
        delta = {"type": f"{field.replace('partial', 'input')}_delta", field: text}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def _responses(model, reply):
    response = {"id": f"resp_{token_hex(8)}", "model": model}
    yield {"type": "response.created", "response": response}
    if isinstance(reply, str):
        text = {"type": "output_text", "text": reply}
        said = {"type": "message", "role": "assistant", "content": [text]}
    elif reply[0] == "exec":
        said = {"type": "custom_tool_call", "call_id": "script", "name": "exec", "input": reply[1]}
    else:
        said = {"type": "function_call", "call_id": f"call_{token_hex(8)}", "namespace": "mcp__arc"}
        said |= {"name": reply[0], "arguments": json.dumps(reply[1])}
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Let me think."}]}
    for item in (thought, said):
        yield {"type": "response.output_item.done", "item": item | {"id": f"id_{token_hex(8)}"}}
    usage = {"input_tokens": INPUT + CACHED, "input_tokens_details": {"cached_tokens": CACHED}}
    usage |= {"output_tokens": OUTPUT, "total_tokens": INPUT + CACHED + OUTPUT}
    yield {"type": "response.completed", "response": response | {"usage": usage}}
