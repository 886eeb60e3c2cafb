"""Scraping and `weir check-telemetry`, against bad endpoints; and the agent's settings."""

import contextlib
import gzip
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig import HOSTILE, PROGRAM, Case, command, eventually, node
from spec import ROOT

BUSY = b'DCGM_FI_DEV_GPU_UTIL{gpu="0"} 80\nnode_pressure_io_waiting_seconds_total 1\n'


class Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/stalls":
            self.server.over.wait()
            return
        allowed = self.headers["Authorization"] == "Bearer sesame"
        status = {"/moved": 302, "/guarded": 200 if allowed else 401}.get(self.path, 200)
        body = gzip.compress(bytes(2**25) if self.path == "/huge" else BUSY)
        self.send_response(status)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", len(body) + (100 if self.path == "/cut" else 0))
        self.send_header("Location", "/metrics")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def check(*arguments, status):
    done = subprocess.run(
        [PROGRAM, "check-telemetry", *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done
    return done.stdout + done.stderr


class Scraping(Case):
    def setUp(self):
        super().setUp()
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Exporter))
        server.over = threading.Event()
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.addCleanup(server.over.set)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def test_bad_endpoints_hold_up_no_good_one(self):
        (self.folder / "token").write_text("sesame\n")
        names = {"stalls": "n0", "huge": "n0", "guarded": "n1", "metrics": "unknown"}
        targets = [{"url": f"{self.url}/{path}", "node": name} for path, name in names.items()]
        weir = self.start(
            telemetry=[{"targets": targets, "interval": "200ms", "token_file": "token"}]
        ).ready()
        weir.post(node=node("n1"))
        eventually(lambda: weir.get("/v1/nodes/n1")["cards"][0]["utilization"] == 0.8)
        eventually(
            lambda: weir.get("/v1/nodes/n1")["pressure"] == {"cpu": None, "memory": None, "io": 0}
        )
        for outcome in ("understood", "unknown_host", "source_failed"):
            eventually(lambda outcome=outcome: f'outcome="{outcome}"' in weir.get("/metrics"))
        self.assertIn("no registered node has this name", weir.log.read_text())
        self.assertEqual(weir.get("/v1/decisions", kind="reject")["items"], [])

    def test_the_check_names_each_failure_and_no_password(self):
        self.assertRegex(
            check(self.url, "--node", "n1", "--interval", "10ms", status=0),
            "n1 +card gpu0 +busy 80%",
        )
        self.assertIn("timed out", check(self.url, f"{self.url}/stalls", status=1))
        secret = self.url.replace("//", "//user:hunter2@")
        causes = {
            "moved": "status 302",
            "guarded": "status 401",
            "huge": "is over 16777216",
            "cut": "100 bytes remaining",
        }
        for path, cause in causes.items():
            text = check(f"{secret}/{path}", "--interval", "10ms", status=1)
            self.assertIn(cause, text)
            self.assertNotIn("hunter2", text)


class Files(Case):
    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def test_two_scrapes_give_a_rate_once_their_distance_is_known(self):
        files = [
            self.write(
                f"{count}.prom", f'node_network_receive_bytes_total{{device="eth0"}} {count}'
            )
            for count in (0, 5000)
        ]
        self.assertIn("say with --interval", check(*files, status=0))
        found = json.loads(check(*files, "--interval", "5s", "--json", status=0))
        self.assertEqual(
            found["readings"][0]["sample"]["links"], [{"name": "eth0", "used_bps": 8000}]
        )

    def test_what_is_of_no_use_says_why(self):
        self.assertIn(
            "it holds no value in any format", check(self.write("a", "Hello, world"), status=2)
        )
        self.assertIn(
            "it reads as influx, not gnmic",
            check(self.write("b", "net x=1"), "--format", "gnmic", status=1),
        )
        self.assertIn("--topic needs a --format", check("--topic", "t", status=2))
        steering = json.dumps({"name": f"\x1b[2J{HOSTILE}", "value": 1})
        self.assertIn(r"\u001b[2J=1+1", check(self.write("c", steering), status=1))

    def test_the_agents_settings(self):
        def agent_check(file):
            words = [PROGRAM + "-agent", "--check", "--config", file]
            return subprocess.run(words, capture_output=True, text=True, check=False)

        self.assertEqual(agent_check(ROOT / "packaging/agent.yaml").stdout, "ok\n")
        for block in (ROOT / "docs/agent.md").read_text().split("```yaml\n")[1:]:
            self.assertEqual(
                agent_check(self.write("a.yaml", block.partition("```")[0])).stdout, "ok\n", block
            )
        for block in (ROOT / "docs/telemetry.md").read_text().split("```yaml\n")[1:]:
            command("check-config", self.write("w.yaml", block.partition("```")[0]))
        for text, cause in {
            "hooks: {start: /bin/hook --now}": "hooks.start: expected a program and its arguments",
            "hooks: {stop: [/bin/true]}": "without 'start' the agent only measures",
            "\nnode: {resources: {memory: 2Gx}}": "a.yaml:2: node.resources.memory: '2Gx'",
            "links: [{name: eth0}, {name: b, interface: eth0}]": "links[1]: another link",
            "flows: {addresses: 10.9.0.0}": "such as 10.9.0.0/24",
            "cgroup: ../elsewhere": "a path below the root",
            "intervall: 1s": "did you mean 'interval'?",
        }.items():
            done = agent_check(self.write("a.yaml", text))
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
