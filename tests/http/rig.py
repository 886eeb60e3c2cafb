"""Starts the real `weir run` on a port of its own, and talks to it as a user's program would."""

import http.client
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import yaml

import spec

PROGRAM = str(Path(os.environ.get("WEIR_PROGRAM", spec.ROOT / "build/weir")).resolve())
PATIENCE = int(os.environ.get("WEIR_PATIENCE", "60"))
# Markup, quotes, a formula, and what a URL, a label or a format string would take for its own.
HOSTILE = "=1+1\"><img src=x onerror='window.hit=1'>{}%s/a?b&c#d\\"


def eventually(probe, what=""):
    """Returns the first result of `probe` that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, f"waited in vain for {what or probe}"
        time.sleep(0.05)
    return result


def named(kind, name):
    return f"/v1/{kind}/{quote(name, safe='')}"


def node(name, gpus=1, uplink=None, **more):
    path = ["eth0", uplink] if uplink else ["eth0"]
    cards = [{"name": f"gpu{index}", "model": "H100", "path": path} for index in range(gpus)]
    links = [{"name": "eth0", "bandwidth": "100G"}]
    resources = {"cpu": 128, "memory": "1Ti"}
    return {"name": name, "resources": resources, "links": links, "cards": cards, **more}


class Answer(NamedTuple):
    status: int
    body: object
    headers: http.client.HTTPMessage


class Stream:
    """Server-sent events, as (field, value)."""

    def __init__(self, connection):
        self.connection = connection
        self.response = connection.getresponse()

    def fields(self):
        for line in self.response:
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field:
                yield field, value

    def decisions(self):
        return (json.loads(value) for field, value in self.fields() if field == "data")

    def close(self):
        self.response.close()
        self.connection.close()


class Weir:
    """With no `kafka` among its settings it is standalone, in `folder`."""

    def __init__(self, folder, name="weir", token=None, tls=None, **settings):
        self.folder, self.token, self.tls = Path(folder), token, tls
        self.config = self.folder / f"{name}.yaml"
        self.log = self.folder / f"{name}.log"
        if "kafka" not in settings:
            settings["standalone"] = {"directory": "state"}
        settings["http"] = {"listen": "127.0.0.1:0", **settings.get("http", {})}
        self.config.write_text(yaml.safe_dump({"log": {"format": "json"}, **settings}))
        with self.log.open("w") as log:
            self.process = subprocess.Popen([PROGRAM, "run", "--config", self.config], stderr=log)
        if settings["http"]["listen"] != "off":
            self.url = eventually(self.announced_url, "the address in the log")
            self.port = urlsplit(self.url).port

    def logged(self):
        assert self.process.poll() in (None, 0), self.log.read_text()
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def announced_url(self):
        lead = "the dashboard and the API are at "
        messages = (line["message"] for line in self.logged())
        return next((one.removeprefix(lead).split(",")[0] for one in messages if lead in one), None)

    def ready(self):
        eventually(lambda: self.call("GET", "/readyz").status == 200, "readiness")
        return self

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()

    def send(self, method, path, body=None, headers=None, token=None):
        connection = (
            http.client.HTTPSConnection("localhost", self.port, timeout=PATIENCE, context=self.tls)
            if self.tls
            else http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        )
        token = self.token if token is None else token
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, path, body, bearer | (headers or {}))
        return connection

    def call(self, method, path, body=None, headers=None, token=None):
        """Every answer is checked against the OpenAPI file."""
        connection = self.send(method, path, body, headers, token)
        response = connection.getresponse()
        kind, content = response.headers["Content-Type"], response.read()
        connection.close()
        return Answer(
            response.status,
            spec.check(method, path, response.status, kind, content),
            response.headers,
        )

    def get(self, path, token=None, **parameters):
        answer = self.call("GET", f"{path}?{urlencode(parameters)}".rstrip("?"), token=token)
        assert answer.status == 200, answer
        return answer.body

    def offer(self, token=None, **event):
        return self.call("POST", "/v1/events", json.dumps(event), token=token)

    def post(self, token=None, **event):
        answer = self.offer(token, **event)
        assert answer.status == 200, answer
        return answer.body

    def append(self, events):
        """Through a standalone Weir's own input, and waits until all of it is taken."""
        mark = f"appended at {time.monotonic()}"
        stream = self.stream(kind="pong")
        with (self.folder / "state/events.jsonl").open("a") as file:
            file.writelines(json.dumps(event) + "\n" for event in [*events, {"ping": mark}])
        next(one for one in stream.decisions() if one.get("pong") == mark)
        stream.close()

    def stream(self, token=None, headers=None, **parameters):
        return Stream(self.send("GET", f"/v1/stream?{urlencode(parameters)}", None, headers, token))

    def run_job(self, token=None, **job):
        """Submits it, and acks its places."""
        receipt = self.post(token, submit=job)
        for decision in receipt["decisions"]:
            if "place" in decision:
                self.post(ack={"decision": decision["id"]})
        return receipt

    def keep_sending(self, events):
        """Posts `events()` ten times a second, until the result is called."""
        done = threading.Event()

        def send():
            while not done.wait(0.1):
                for event in events():
                    self.post(**event)

        thread = threading.Thread(target=send)
        thread.start()
        return lambda: (done.set(), thread.join())

    def environment(self):
        return clean_environment() | {"WEIR_SERVER": self.url, "WEIR_TOKEN": self.token or ""}

    def command(self, *arguments, status=0, **more):
        return command(*arguments, status=status, env=self.environment() | more, cwd=self.folder)


def clean_environment():
    return {key: value for key, value in os.environ.items() if not key.startswith("WEIR_")}


def command(*arguments, status=0, **options):
    """Returns standard output or, for a status that is not 0, standard error."""
    options.setdefault("env", clean_environment())
    done = subprocess.run(
        [PROGRAM, *arguments],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
        **options,
    )
    assert done.returncode == status, done
    return done.stderr if status else done.stdout


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def start(self, **settings):
        weir = Weir(self.folder, **settings)
        self.addCleanup(weir.stop)
        return weir

    def refused(self, answer, status, words):
        self.assertEqual(answer.status, status, answer)
        self.assertIn(words, answer.body["error"])
