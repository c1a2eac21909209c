"""An embeddings server on loopback that answers out of order, and fails or throttles on demand."""

import base64
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np


class EmbeddingServer(HTTPServer):
    """`statuses` are the next answers: a number, or a function that spoils a good answer's data."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.statuses, self.batches, self.keys, self.headers = [], [], [], []
        self.most_texts, self.width, self.base64 = 2048, 16, True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def vectors(self, texts):
        seeds = (zlib.crc32(text.encode()) for text in texts)
        return np.array([np.random.default_rng(s).normal(size=self.width) for s in seeds], "f4")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server.batches.append(texts)
        server.headers.append(str(self.headers))
        server.keys.append(key := self.headers["Authorization"].removeprefix("Bearer "))
        status = server.statuses.pop(0) if server.statuses else 200
        if len(texts) > server.most_texts:
            status = 413
        rows = [
            base64.b64encode(row.tobytes()).decode() if server.base64 else row.tolist()
            for row in server.vectors(texts)
        ]
        data = [{"index": index, "embedding": row} for index, row in enumerate(rows)][::-1]
        if callable(status):
            status, data = 200, status(data)
        answer = {"data": data} if status == 200 else {"error": {"message": f"Not with {key}"}}
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
