"""The commands that talk to a running Weir."""

import json
import os
import pty
import re
import socket
import subprocess
from pathlib import Path

from rig import HOSTILE, PATIENCE, PROGRAM, Case, command, eventually, node
from spec import ROOT


def rows(table):
    return [re.split(r"\s{3,}", line.strip()) for line in table.splitlines()]


class Commands(Case):
    def background(self, weir, *arguments):
        process = subprocess.Popen(
            [PROGRAM, *arguments], env=weir.environment(), stdout=subprocess.PIPE, text=True
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def events_in(self, content, *flags, status=0):
        file = self.folder / "job.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("submit", "job.yaml", "--dry-run", *flags, status=status, cwd=self.folder)

    def test_the_three_questions_take_one_command_each(self):
        weir = self.start().ready()
        weir.post(node=node("n1", 4))
        weir.post(node=node("n2", 4))
        weir.post(sample={"node": "n2", "links": [{"name": "eth0", "used_bps": 95.04e9}]})
        weir.run_job(
            job="first", pool="/ml", resources={"gpu": 4, "memory": "1.5Gi", "bandwidth": "10G"}
        )
        said = weir.command("submit", "second", "--gpu", "1", "--bandwidth", "10G", "--pool", "/ml")
        self.assertIn("second: status WAITING (CONGESTED): needs 10G", said)

        explained = weir.command("explain", "second")
        self.assertRegex(explained, r"congested +1 +n2 +needs 10G")
        link = dict(zip(*rows(weir.command("get", "links"))[:2], strict=True))
        self.assertEqual(
            (link["NODE"], link["CONDITION"], link["USED"]), ("n2", "CONGESTED", "95G")
        )
        pools = rows(weir.command("get", "pools", "/ml"))
        self.assertEqual(pools[1][:6], ["/ml", "1", "1", "gpu", "4", "1"])
        self.assertEqual(pools[3][:2], ["memory", "1.5Gi"])

    def test_every_kind_has_a_table_and_json(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        weir.run_job(job=HOSTILE, migratable=True, resources={"gpu": 1, "bandwidth": "1G"})
        weir.post(node=node("n2"))
        self.assertIn("PRECOPY", weir.command("drain", "n1"))
        move = weir.get("/v1/migrations")["items"][0]["id"]
        for what in [
            *(["jobs"], ["job", HOSTILE], ["node", "n1"], ["cards", "n1"], ["Migrations"]),
            *(["migration", move], ["link", "eth0", "--node", "n1"], ["decisions"]),
        ]:
            self.assertIn(HOSTILE, weir.command("get", *what), what)
            self.assertIn(json.dumps(HOSTILE), weir.command("get", *what, "--json"), what)
        self.assertIn("1 READY, 1 DRAINED", weir.command("get"))
        self.assertIn("Scores under packing", weir.command("explain", move))
        lines = weir.command("get", "nodes").splitlines()
        self.assertEqual(lines[0].index("STATE"), lines[1].index("DRAINED"))

    def test_a_long_list_is_cut_unless_all_is_asked_for(self):
        weir = self.start().ready()
        weir.append({"node": node(f"n{index}")} for index in range(1_100))
        self.assertEqual(len(rows(weir.command("get", "nodes"))), 101)
        self.assertEqual(
            len(json.loads(weir.command("get", "nodes", "--all", "--json"))["items"]), 1_100
        )

    def test_an_executors_text_cannot_steer_the_terminal(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        weir.run_job(job="a")
        weir.post(finish={"job": "a", "error": "\x1b[2J\x9b2J\u202e\nforged"})
        watch = ["watch", "--after", "0", "--count", "3"]
        for arguments in (["get", "jobs"], ["get", "job", "a"], ["explain", "a"], watch):
            for output in (weir.command(*arguments), weir.command(*arguments, "--json")):
                self.assertIn("forged", output)
                self.assertNotRegex(output, "[\x1b\x9b\u202e]|\nforged")

    def test_colour_is_for_a_terminal(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))

        def on_terminal(**more):
            screen, terminal = pty.openpty()
            environment = weir.environment() | {"TERM": "xterm", "NO_COLOR": ""} | more
            subprocess.run([PROGRAM, "get", "nodes"], stdout=terminal, env=environment, check=True)
            os.close(terminal)
            with os.fdopen(screen, "rb", buffering=0) as file:
                return file.read(9999).decode().replace("\r", "")

        plain = weir.command("get", "nodes")
        self.assertIn("\x1b[32mREADY", on_terminal())
        self.assertEqual(re.sub("\x1b.*?m", "", on_terminal()), plain)
        self.assertEqual(on_terminal(NO_COLOR="1"), plain)

    def test_exit_statuses(self):
        secret, reader = "an-administrators-secret", "a-mere-readers-secret"
        tokens = [
            {"name": "ops", "role": "admin", "secret": secret},
            {"name": "reader", "role": "read", "secret": reader},
        ]
        weir = self.start(token=secret, http={"tokens": tokens}, pools=[{"path": "/ml"}]).ready()
        (self.folder / "token").write_text(reader + "\n")
        self.assertIn("there is no pool", weir.command("submit", "a", "--pool", "/x", status=1))
        self.assertIn("--memory: '2Gx'", weir.command("submit", "a", "--memory", "2Gx", status=2))
        self.assertIn("did you mean 'jobs'", weir.command("get", "jbos", status=2))
        self.assertIn(
            "--state: 'asleep'", weir.command("get", "jobs", "--state", "asleep", status=2)
        )
        for arguments in (["get", "job"], ["cancel"], ["explain"], ["drain"]):
            self.assertIn("there is no", weir.command(*arguments, "ghost", status=3))
        self.assertIn("WEIR_TOKEN", weir.command("get", "jobs", status=4, WEIR_TOKEN=""))
        self.assertIn("only read", weir.command("submit", "a", "--token-file", "token", status=4))
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            server = f"127.0.0.1:{unused.getsockname()[1]}"
            self.assertIn("cannot reach", weir.command("watch", "--server", server, status=5))

    def test_flags_do_not_erase_a_live_job_unasked(self):
        weir = self.start().ready()
        for more in ([], [], ["--priority", "7"]):
            weir.command("submit", "train", "--pool", "/ml", "--gpu", "1", *more)
        self.assertIn("--replace", weir.command("submit", "train", "--priority", "8", status=1))
        self.assertEqual(weir.get("/v1/jobs/train")["priority"], 7)
        weir.command("submit", "train", "--replace")
        self.assertEqual(weir.get("/v1/jobs/train")["asked"], "nothing")

    def test_a_file_is_never_taken_for_a_name(self):
        (self.folder / "job.yaml.txt").write_text("job: inside")
        options = {"cwd": self.folder, "input": "job: piped"}
        self.assertIn(
            "also a file", command("submit", "--dry-run", "job.yaml.txt", status=2, **options)
        )
        self.assertIn("inside", command("submit", "--dry-run", "./job.yaml.txt", **options))
        self.assertIn("piped", command("submit", "--dry-run", "-", **options))

    def test_wide_characters_keep_a_table_aligned(self):
        weir = self.start().ready()
        for name in ("abcdef", "日本語"):
            weir.post(node=node(name))
        narrow, wide = weir.command("get", "nodes").splitlines()[1:]
        self.assertEqual(wide.replace("日本語", "abcdef"), narrow)

    def test_cancel_does_not_guess_among_runs(self):
        weir = self.start().ready()
        for run in ("monday", "tuesday"):
            weir.command("submit", "train", "--run", run)
        self.assertIn("'monday'", weir.command("cancel", "train", status=2))
        weir.command("cancel", "train/tuesday")
        self.assertIn("train/monday: status CANCELLED", weir.command("cancel", "train"))
        self.assertIn("already ended", weir.command("cancel", "train"))

    def test_waiting_for_a_job_and_for_a_drain(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        submit = self.background(weir, "submit", "train", "--gpu", "1", "--wait")

        def ack(kind):
            command = eventually(lambda: weir.get("/v1/decisions", kind=kind)["items"])[0]
            weir.post(ack={"decision": command["id"]})

        ack("place")
        drain = self.background(weir, "drain", "n1", "--wait")
        self.assertIn("being cleared", drain.stdout.readline())
        self.assertIsNone(drain.poll())
        ack("release")
        self.assertEqual(drain.wait(PATIENCE), 0)
        weir.command("undrain", "n1")
        ack("place")
        weir.post(finish={"job": "train", "error": "out of memory"})
        self.assertEqual(submit.wait(PATIENCE), 1)
        self.assertRegex(submit.stdout.read(), "train is FAILED: .*out of memory")

    def test_migration_is_paused_and_resumed(self):
        weir = self.start().ready()
        for action in ("pause", "resume"):
            weir.command("migration", action)
            self.assertEqual(weir.get("/v1/migrations")["paused"], action == "pause")

    def test_watch_goes_on_over_a_restart_and_misses_nothing(self):
        weir = self.start().ready()
        watch = self.background(weir, "watch", "--json", "--after", "0", "--count", "3")
        weir.post(ping="one")
        self.assertEqual(json.loads(watch.stdout.readline())["pong"], "one")
        weir.stop()
        again = self.start(http={"listen": f"127.0.0.1:{weir.port}"}).ready()
        again.post(ping="two")
        again.post(ping="three")
        self.assertEqual([json.loads(line)["pong"] for line in watch.stdout], ["two", "three"])

    def test_flags_and_a_file_give_the_same_event(self):
        text = (ROOT / "examples/job.yaml").read_text()
        flags = "--run monday --pool /ml/vision --priority 10 --tasks 4 --min-tasks 4 --gpu 2"
        flags += " --cpu 16 --memory 128Gi --bandwidth 10G --model H100 --model H200"
        flags += " --selector zone=a --max-delay 5ms --migratable"
        from_file = json.loads(self.events_in(text))["submit"]
        typed = command("submit", "train", "--dry-run", *flags.split(), "--spec", from_file["spec"])
        numbers = {key: str(from_file[key]) for key in ("priority", "tasks", "min_tasks")}
        self.assertEqual(json.loads(typed)["submit"], from_file | numbers)
        overridden = json.loads(self.events_in(text, "--gpu", "1", "--no-preemptible"))["submit"]
        self.assertEqual(overridden["resources"], from_file["resources"] | {"gpu": "1"})
        self.assertIs(overridden["preemptible"], False)

    def test_a_job_file_as_it_is_really_saved(self):
        text = "job: café\nrun: 007\nmigratable: true\nmin_tasks: 1\nmodels: [A10]\n"
        clean = self.events_in(text)
        self.assertEqual(json.loads(clean)["submit"]["run"], "007")
        for saved in [
            "\ufeff" + text.replace("\n", "\r\n"),
            text.encode("utf-16"),
            "# A title\n---\n\n" + text.replace("true", "Yes").replace("[A10]", "A10") + "\n\n",
            text.replace("min_tasks", "minTasks"),
            clean,
            f"[{clean}]",
        ]:
            self.assertEqual(self.events_in(saved), clean, saved)
        for saved, words in [
            (text.encode("cp1252"), "job.yaml:1: job: is not valid UTF-8"),
            ("job: a\nresources:\n\tgpu: 1", "indented with a tab"),
            ("job: a\nresources:\n  gpu: 0,5", "job.yaml:3: resources.gpu: '0,5'"),
            ("job: a\ntask: 2", "job.yaml:2: task: unknown key; did you mean 'tasks'"),
            ("- job: a\n- job: b\n  tasks: 0", "job.yaml:3: tasks:"),
            ("job: a\n\u00a0\u00a0tasks: 2", "no-break space"),
            ("# A title\rjob: a\r", "carriage return"),
            ("```yaml\njob: a\n```", "Markdown fence"),
            ("name: a", "given as 'job'"),
            ("", "holds no job"),
        ]:
            self.assertIn(words, self.events_in(saved, status=2))

    def test_every_command_has_examples(self):
        for name in command("__complete", "").split():
            self.assertRegex(command(name, "--help"), rf"Examples?:\n  .*weir {name}")

    def test_completion_in_each_shell(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        weir.post(submit={"job": "two words; $(touch hit)"})
        environment = weir.environment() | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}

        def shell(*arguments):
            return subprocess.run(
                arguments,
                env=environment,
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=True,
            ).stdout

        def bash(*words):
            script = 'source <(weir completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))'
            script += "; _weir weir; eval \"printf '%s|' ${COMPREPLY[*]}\""
            return shell("bash", "-c", script, "-", "weir", *words)

        self.assertEqual(bash("dr"), "drain|")
        self.assertEqual(bash("get", "li"), "links|")
        self.assertEqual(bash("submit", "a", "--max-d"), "--max-delay|")
        self.assertEqual(bash("migration", ""), "pause|resume|")
        self.assertEqual(bash("get", "jobs", "--node", ""), "n1|")
        self.assertEqual(bash("cancel", "tw"), "two words; $(touch hit)|")
        self.assertFalse((self.folder / "hit").exists())
        fish = "weir completion fish | source; complete --do-complete 'weir drain '"
        self.assertEqual(shell("fish", "--no-config", "-c", fish), "n1\n")
        zsh = 'compdef() { : }; compadd() { print -- "$2" }; source <(weir completion zsh)'
        zsh += '; words=(weir drain ""); CURRENT=3; _weir'
        self.assertEqual(shell("zsh", "-f", "-c", zsh), "n1\n")
