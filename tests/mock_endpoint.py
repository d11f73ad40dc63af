"""An OpenAI-compatible server on loopback, whose answers follow from the prompt alone."""

import json
import threading
import time
import zlib
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockEndpoint(ThreadingHTTPServer):
    """`trouble` takes a prompt's hash, tries and text, and may give a status, "slow" or a reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.trouble = lambda number, tries, text: None
        self.requests, self.keys, self.tries, self.answered = [], set(), Counter(), Counter()
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = json.dumps(body["messages"])
        number = zlib.crc32(text.encode())
        with server.lock:
            server.requests.append(body)
            server.keys.add(self.headers["Authorization"])
            server.tries[text] += 1
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        trouble = server.trouble(number, server.tries[text], text)
        time.sleep(0.005)
        with server.lock:
            server.at_once -= 1
        if trouble == "slow":
            return time.sleep(1)
        if isinstance(trouble, int):
            return self.send(
                trouble, {"error": {"message": f"No: {self.headers['Authorization']}"}}
            )
        if trouble is None:
            schema = body["response_format"]["json_schema"]["schema"]
            labels = sorted(schema["properties"]["label"]["enum"])
            trouble = json.dumps({"label": labels[number % len(labels)]})
        server.answered[text] += 1
        return self.send(200, {"choices": [{"message": {"role": "assistant", "content": trouble}}]})

    def send(self, status, body):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", "5")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
