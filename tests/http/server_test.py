"""Clients that send too much, too little or nonsense."""

import contextlib
import http.client
import json
import socket

from rig import PATIENCE, Case, eventually, node

POST = b"POST /v1/events HTTP/1.1\r\nHost: localhost\r\n"


class Server(Case):
    def connect(self, weir, first=b""):
        client = socket.create_connection(("127.0.0.1", weir.port), timeout=PATIENCE)
        self.addCleanup(client.close)
        client.sendall(first)
        return client

    def told(self, client, status, words):
        response = http.client.HTTPResponse(client)
        response.begin()
        self.assertEqual(response.status, status)
        self.assertIn(words, response.read().decode())

    def test_a_malformed_body_is_refused_with_its_field(self):
        weir = self.start().ready()
        for body, words in [
            ("", "empty"),
            ("{", "JSON"),
            ("{}", "no payload"),
            ('{"ping":"a"}\n{"ping":"b"}', "JSON"),
            ('{"submit":{"job":"a","resources":{"memory":"2Gx"}}}', "2Gx"),
            (b'{"ping":"\xff"}', "UTF-8"),
            ('{"submit":' + "[" * 100_000, "submit"),
        ]:
            answer = weir.call("POST", "/v1/events", body)
            self.assertEqual(answer.status, 400, body[:40])
            self.assertIn(words, json.dumps(answer.body))
        self.assertEqual(weir.get("/v1/overview")["tick"], 1)

    def test_what_is_too_large_is_refused_before_it_has_come(self):
        weir = self.start().ready()
        self.told(self.connect(weir, POST + b"Content-Length: 9999999999\r\n\r\n"), 413, "524288")
        chunk = b"10000\r\n" + b" " * 0x10000 + b"\r\n"
        chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n"
        self.told(self.connect(weir, chunked + chunk * 9), 413, "524288")
        self.told(self.connect(weir, b"GET /" + b"a" * 20_000), 431, "16384")
        self.told(self.connect(weir, POST + b"Some: header\r\n" * 2_000), 431, "16384")
        self.refused(weir.call("POST", "/v1/events", b" " * 5_000_000), 413, "524288")

    def test_what_is_not_http_is_refused(self):
        weir = self.start().ready()
        self.told(self.connect(weir, b"\x16\x03\x01 hello\r\n\r\n"), 400, "not an HTTP request")
        self.told(self.connect(weir, POST + b"Content-Length: -1\r\n\r\n"), 400, "Content-Length")

    def test_a_client_that_stalls_is_told_and_holds_nobody_up(self):
        weir = self.start().ready()
        silent, in_head = self.connect(weir), self.connect(weir, POST)
        in_body = self.connect(weir, POST + b"Content-Length: 20\r\n\r\n{")
        weir.post(node=node("n1"))
        self.told(silent, 408, "head did not arrive")
        self.told(in_head, 408, "head did not arrive")
        self.told(in_body, 408, "body did not arrive")

    def test_more_stalled_clients_than_connections_keep_nobody_out(self):
        weir = self.start().ready()
        for _ in range(600):
            with contextlib.suppress(ConnectionError):
                self.connect(weir, POST)
        weir.post(node=node("n1"))
        self.assertIn("place", weir.post(submit={"job": "a"})["decisions"][0])

    def test_more_clients_that_do_not_read_keep_no_probe_out(self):
        weir = self.start().ready()
        for _ in range(530):
            client = self.enterContext(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
            client.connect(("127.0.0.1", weir.port))
            client.sendall(b"GET /static/chart.min.js HTTP/1.1\r\n\r\n" * 5)
            client.recv(1)
        weir.get("/healthz")

    def test_a_stream_that_is_not_read_is_dropped_and_frees_its_seat(self):
        weir = self.start().ready()
        for _ in range(126):
            self.connect(weir, b"GET /v1/stream?job=none HTTP/1.1\r\n\r\n").recv(1)
        self.connect(weir, b"GET /v1/stream HTTP/1.1\r\n\r\n").recv(1)
        weir.append({"ping": "x" * 4000} for _ in range(5_000))

        def seated():
            client = self.connect(weir, b"GET /v1/stream?job=none HTTP/1.1\r\n\r\n")
            return b" 200 " in client.recv(20) or client.close()

        eventually(seated)
        eventually(seated)
        self.refused(weir.call("GET", "/v1/stream"), 429, "128 streams")

    def test_requests_share_a_connection(self):
        weir = self.start().ready()
        client = self.connect(weir, POST + b"Expect: 100-continue\r\nContent-Length: 12\r\n\r\n")
        self.assertEqual(client.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        client.sendall(b'{"ping":"x"}HEAD / HTTP/1.1\r\n\r\nGET /healthz HTTP/1.0\r\n\r\n')
        everything = client.makefile("rb").read()
        self.assertEqual(everything.count(b"HTTP/1.1 200 OK"), 3)
        self.assertNotIn(b"<html", everything)
        self.assertTrue(everything.endswith(b'{"alive":true}\n'))
