"""Tokens, TLS, and requests that a browser was made to send."""

import json
import socket
import ssl
import subprocess

from rig import Case, command, node

ADMIN, READER, TEAM, VIEWER = (f"the-secret-of-{name}" for name in ("ops", "all", "ml", "ml-too"))
TOKENS = [
    {"name": "ops", "role": "admin", "secret_file": "ops.token"},
    {"name": "all", "role": "read", "secret": READER},
    {"name": "ml", "role": "team", "pool": "/ml", "secret": TEAM},
    {"name": "ml-too", "role": "read", "pool": "/ml", "secret": VIEWER},
]
POOLS = [{"path": "/ml/vision"}, {"path": "/mlx"}]


class Access(Case):
    def guarded(self, tls=None, **http):
        # As Notepad saves it.
        (self.folder / "ops.token").write_text(f"\ufeff{ADMIN}\r\n")
        return self.start(
            token=ADMIN, tls=tls, http={"tokens": TOKENS, **http}, pools=POOLS
        ).ready()

    def faults(self, text, program="check-config"):
        file = self.folder / "bad.yaml"
        file.write_text(text)
        arguments = ["run", "--config"] if program == "run" else [program]
        return command(*arguments, file, status=2)

    def test_an_address_that_is_not_loopback_needs_tokens(self):
        for address in ("0.0.0.0:8080", ":8080", "[::]:8080", "192.0.2.1:80", "127.example.org:80"):
            fault = self.faults(f"http:\n  listen: '{address}'")
            self.assertIn("bad.yaml:2: http.listen:", fault)
            self.assertIn("needs http.tokens", fault)
        for address in ("127.0.0.2:80", "localhost:80", "[::1]:80", "8080", "off"):
            (self.folder / "good.yaml").write_text(f"http: {{listen: '{address}'}}")
            command("check-config", self.folder / "good.yaml")

    def test_a_faulty_token_is_named_and_its_secret_is_not(self):
        for token, words in [
            ("{name: a, role: admin}", "a 'secret' or a 'secret_file'"),
            ("{name: a, role: admin, secret: hunter2}", "16 to 1024"),
            ("{name: a, role: boss, secret: hunter2hunter2hunter2}", "read, team, admin"),
            ("{name: a, role: team, secret: hunter2hunter2hunter2}", "needs the 'pool'"),
            (
                "{name: a, role: admin, pool: /ml, secret: hunter2hunter2hunter2}",
                "bound to no pool",
            ),
            ("{name: a, role: read, secret: 0123456789abcdef,hunter2}", "unknown key"),
        ]:
            fault = self.faults(f"http:\n  tokens:\n    - {token}")
            self.assertIn("bad.yaml:3: http.tokens[0]", fault)
            self.assertIn(words, fault)
            self.assertNotIn("hunter2", fault)

    def test_what_cannot_be_served_stops_the_start(self):
        start = "standalone: {directory: state}\nhttp: "
        missing = "{listen: 0, tokens: [{name: a, role: read, secret_file: gone}]}"
        self.assertIn("gone", self.faults(start + missing, "run"))
        garbled = "{listen: 0, tls_certificate: bad.yaml, tls_key: bad.yaml}"
        self.assertIn("no usable certificate", self.faults(start + garbled, "run"))
        with socket.create_server(("127.0.0.1", 0)) as taken:
            listen = f"{{listen: {taken.getsockname()[1]}}}"
            self.assertIn("already in use", self.faults(start + listen, "run"))

    def test_a_missing_or_wrong_token_is_refused(self):
        weir = self.guarded()
        for path in ("/v1/jobs", "/v1/status", "/metrics", "/v1/stream", "/v1/nothing"):
            answer = weir.call("GET", path, token="")
            self.refused(answer, 401, "a token is needed")
            self.assertIn("Bearer", answer.headers["WWW-Authenticate"])
            self.refused(weir.call("GET", path, token=ADMIN[:-1]), 401, "not one of")
        self.refused(weir.offer(token="", ping="x"), 401, "a token is needed")
        for path in ("/", "/healthz", "/readyz"):
            weir.get(path, token="")
        self.assertNotIn("the-secret", weir.log.read_text())

    def test_a_reader_cannot_write(self):
        weir = self.guarded()
        for token in (READER, VIEWER):
            self.refused(
                weir.offer(token, submit={"job": "a", "pool": "/ml"}), 403, "may only read"
            )
        self.assertEqual(weir.get("/v1/jobs", READER)["total"], 0)
        weir.get("/metrics", READER)

    def test_a_team_acts_only_within_its_pools(self):
        weir = self.guarded()
        weir.post(node=node("n1"))
        weir.post(submit={"job": "theirs", "pool": "/mlx"})
        weir.post(TEAM, submit={"job": "deep", "pool": "/ml/vision"})
        weir.post(TEAM, submit={"job": "ours"})
        self.assertEqual(weir.get("/v1/jobs/ours")["pool"], "/ml")
        weir.post(TEAM, cancel={"job": "deep"})
        for event in [
            {"submit": {"job": "new", "pool": "/mlx"}},
            {"submit": {"job": "theirs", "pool": "/ml"}},
            {"cancel": {"job": "theirs"}},
            {"finish": {"job": "ours"}},
            {"drain": {"node": "n1"}},
            {"pause_migration": {}},
        ]:
            self.refused(weir.offer(TEAM, **event), 403, "/ml")
        weir.offer(submit={"job": "ours", "pool": "/nowhere"})
        self.assertEqual(weir.get("/v1/decisions", TEAM, kind="reject")["total"], 0)
        self.assertEqual(weir.get("/v1/jobs/theirs")["pool"], "/mlx")
        command("replay", "--journal", "--config", weir.config, "--verify")

    def test_a_team_sees_only_its_own_jobs(self):
        weir = self.guarded()
        weir.post(node=node("n1"))
        stream = weir.stream(TEAM)
        self.addCleanup(stream.close)
        share = {"gpu": 0.5, "bandwidth": "1G"}
        weir.run_job(job="classified", pool="/mlx", migratable=True, resources=share)
        weir.run_job(TEAM, job="ours", resources=share)
        weir.post(node=node("n2"))
        weir.post(drain={"node": "n1"})
        self.assertEqual(next(stream.decisions())["place"]["job"], "ours")
        for path in (
            "jobs",
            "nodes/n1",
            "cards",
            "links/eth0?node=n1",
            "matrix",
            "migrations",
            "decisions",
        ):
            self.assertIn("classified", json.dumps(weir.get(f"/v1/{path}")), path)
            for token in (TEAM, VIEWER):
                self.assertNotIn("classified", json.dumps(weir.get(f"/v1/{path}", token)), path)
        pools = [one["path"] for one in weir.get("/v1/pools", TEAM)["items"]]
        self.assertEqual(pools, ["/ml", "/ml/vision"])
        for path in ("/v1/jobs/classified", "/v1/jobs/classified/explanation"):
            self.refused(weir.call("GET", path, token=TEAM), 404, "within pool /ml")
        for path in ("/metrics", "/v1/decisions/2-0/explanation"):
            self.refused(weir.call("GET", path, token=TEAM), 403, "the whole shard")

    def test_a_team_cannot_take_every_stream(self):
        weir = self.guarded()
        streams = [weir.stream(TEAM) for _ in range(17)] + [weir.stream()]
        self.assertEqual([one.response.status for one in streams], [200] * 16 + [429, 200])
        for stream in streams:
            stream.close()

    def test_another_site_is_refused(self):
        weir = self.start(http={}).ready()
        as_json = {"Content-Type": "application/json"}
        for headers, status in [
            ({"Origin": "https://other.test"} | as_json, 403),
            ({"Origin": "null"} | as_json, 403),
            ({"Origin": "http://127.0.0.1:1"} | as_json, 403),
            ({"Sec-Fetch-Site": "same-site"} | as_json, 403),
            ({"Host": "other.test", "Origin": "http://other.test"} | as_json, 403),
            ({"Origin": weir.url, "Content-Type": "text/plain"}, 415),
            ({"Origin": weir.url, "Sec-Fetch-Site": "same-origin"} | as_json, 200),
        ]:
            answer = weir.call("POST", "/v1/events", '{"ping":"x"}', headers)
            self.assertEqual(answer.status, status, headers)
            self.assertNotIn("Access-Control-Allow-Origin", answer.headers)
        self.assertEqual(weir.get("/v1/decisions")["total"], 1)
        policy = weir.call("GET", "/").headers["Content-Security-Policy"]
        self.assertIn("frame-ancestors 'none'", policy)

    def test_tls(self):
        make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2"
        names = "-subj /CN=weir -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
        subprocess.run(f"{make} {names}".split(), cwd=self.folder, check=True, capture_output=True)
        trust = ssl.create_default_context(cafile=self.folder / "cert.pem")
        weir = self.guarded(trust, tls_certificate="cert.pem", tls_key="key.pem")
        self.assertTrue(weir.url.startswith("https://"))
        self.assertIn("certificate", weir.command("get", "jobs", status=5))
        weir.command("submit", "secured", "--ca-file", "cert.pem")
        watched = weir.command("watch", "--after", "0", "--count", "1", WEIR_CA_FILE="cert.pem")
        self.assertIn("secured", watched)
        weir.tls = None
        self.refused(weir.call("GET", "/v1/jobs"), 400, "https://")
