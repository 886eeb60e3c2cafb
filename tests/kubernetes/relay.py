"""Stands between Weir and the API server, so that a test can act at the moment of a call."""

import contextlib
import http.client
import json
import re
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import yaml


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def throttle(self):
        body = json.dumps({"kind": "Status", "code": 429, "message": "Too many requests"})
        self.send_response(429)
        self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def forward(self):
        relay = self.server
        target = urlsplit(relay.cluster.url)
        connection = http.client.HTTPSConnection(target.hostname, target.port, context=relay.tls)
        with contextlib.closing(connection):
            connection.request(self.command, self.path, self.body, dict(self.headers))
            answer = connection.getresponse()
            relay.seen.append((self.command, self.path, answer.status))
            if self.fate == "lose the answer":
                raise ConnectionError
            self.send_response(answer.status)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            while chunk := answer.read1():
                relay.flowing.wait() if "watch=1" in self.path else None
                relay.expired += chunk.count(b'"code":410')
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.connections.add(self.connection)
        self.fate = self.server.fate_of(f"{self.command} {self.path}")
        try:
            self.throttle() if self.fate == "throttle" else self.forward()
        except (OSError, http.client.HTTPException):
            self.close_connection = True

    do_GET = do_POST = do_PATCH = serve  # noqa: N815


class Relay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, cluster, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cluster, self.tls = cluster, ssl.create_default_context(cafile=cluster.authority)
        self.seen, self.rules, self.connections, self.expired = [], [], set(), 0
        self.flowing, self.lock = threading.Event(), threading.Lock()
        self.flowing.set()
        config = yaml.safe_load(Path(cluster.account).read_text())
        config["clusters"][0]["cluster"] = {"server": f"http://127.0.0.1:{self.server_port}"}
        self.kubeconfig = str(folder / "relay.kubeconfig")
        Path(self.kubeconfig).write_text(yaml.safe_dump(config))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def once(self, pattern, act):
        """Calls `act` before the next such request goes on. It may return "throttle" or "lose the
        answer"."""
        self.rules.append((pattern, act))

    def fate_of(self, request):
        with self.lock:
            rule = next((one for one in self.rules if re.search(one[0], request)), None)
            if rule:
                self.rules.remove(rule)
        return rule[1]() if rule else None

    def statuses(self, pattern):
        return [status for verb, path, status in self.seen if re.search(pattern, f"{verb} {path}")]

    def cut(self):
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, *_):
        """Weir drops connections when it is killed."""

    def close(self):
        self.flowing.set()
        self.shutdown()
        self.cut()
        self.server_close()
