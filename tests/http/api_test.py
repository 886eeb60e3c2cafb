"""What the API answers. The rig checks each response against the OpenAPI file."""

import json
import re
from itertools import islice

import sample_fleet
import spec
from rig import HOSTILE, Case, command, eventually, named, node

STEPS = ["PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER", "RELEASE"]


def sample(name, **link):
    return {"node": name, "links": [{"name": "eth0", **link}]}


class Api(Case):
    def test_the_description_has_just_the_routes_and_parameters_that_are_served(self):
        weir = self.start().ready()
        self.assertEqual(weir.get("/v1/openapi.yaml"), spec.TEXT)
        served = weir.call("GET", "/v1/nothing").body["error"].split("there are ")[1].split(", ")
        self.assertCountEqual(served, spec.SPEC["paths"])
        for route, operations in spec.SPEC["paths"].items():
            ((method, operation),) = operations.items()
            parameters = map(spec.resolved, operation.get("parameters", []))
            if described := [one["name"] for one in parameters if one["in"] == "query"]:
                path = re.sub(r"\{\w+\}", "x", route)
                error = weir.call(method.upper(), f"{path}?unheard-of=1").body["error"]
                self.assertCountEqual(error.split("one of ")[1].split(", "), described, route)

    def test_every_route_answers_as_described_for_every_value_of_an_enum(self):
        weir = self.start(**sample_fleet.SETTINGS).ready()
        sample_fleet.build(weir)
        sample_fleet.lend(weir)
        source = weir.get("/v1/jobs/transcode")["places"][0]["place"]["node"]
        weir.post(drain={"node": source})
        move = eventually(lambda: weir.get("/v1/migrations")["items"])[0]["id"]
        names = {"jobs": "export", "nodes": "a1", "links": "rack-a", "static": "main.js"}
        for route, operations in spec.SPEC["paths"].items():
            if "get" not in operations or route == "/v1/stream":
                continue
            path = re.sub(r"(\w+)/\{\w+\}", lambda m: f"{m[1]}/{names.get(m[1], move)}", route)
            answer = weir.get(path)
            self.assertTrue(answer.get("items", answer) if type(answer) is dict else answer, path)
            for parameter in map(spec.resolved, operations["get"].get("parameters", [])):
                for value in spec.resolved(parameter["schema"]).get("enum", []):
                    weir.get(path, **{parameter["name"]: value})

    def test_a_post_is_journaled_and_can_be_read_at_once(self):
        weir = self.start().ready()
        weir.post(node=node("n1", 2))
        receipt = weir.post(submit={"job": "big", "resources": {"gpu": 3}})
        self.assertEqual(receipt["decisions"][0]["status"]["reason"], "TOO_LARGE")
        job = weir.get("/v1/jobs/big")
        self.assertEqual((job["state"], job["reason"]), ("WAITING", "TOO_LARGE"))
        self.assertIn("needs 3 gpu", job["message"])
        journal = command(
            "replay", "--journal", "--config", weir.config, "--events", "--job", "big"
        )
        self.assertIn('"submit":{"job":"big"', journal)
        command("replay", "--journal", "--config", weir.config, "--verify")

    def test_a_job_that_waits_for_an_executor_says_so(self):
        weir = self.start().ready()
        weir.post(submit={"job": "a", "run": "1"})
        weir.post(node=node("n1"))
        job = weir.get(named("jobs", "a/1"))
        self.assertEqual((job["state"], job["reason"]), ("WAITING", "STARTING"))
        self.assertRegex(job["message"], "no executor has acked yet.* n1")
        self.assertEqual(weir.get("/v1/overview")["reasons"], {"STARTING": 1})
        self.assertIn("WAITING (STARTING)", weir.command("explain", "a"))
        weir.post(cancel={"job": "a", "run": "1"})
        self.assertRegex(weir.get("/v1/jobs/a")["message"], "will be cancelled once .* n1")

    def test_large_decisions_make_no_large_page(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        weir.post(submit={"job": "gang", "tasks": 200, "min_tasks": 200, "spec": "x" * 60_000})
        weir.post(submit={"job": "more", "tasks": 200, "min_tasks": 200, "spec": "short"})
        page = weir.get("/v1/decisions", limit=1000)
        self.assertLess(len(page["items"]), 400)
        self.assertEqual(page["items"][0]["place"]["spec"], "short")
        places = json.loads(weir.command("get", "decisions", "--all", "--json"))["items"]
        self.assertEqual(len({one["id"] for one in places}), 400)
        self.assertNotIn("spec", places[-1]["place"])

    def test_a_post_that_the_state_rules_out_is_rejected_on_the_topic_too(self):
        weir = self.start().ready()
        answer = weir.offer(cancel={"job": "ghost"})
        self.refused(answer, 422, "is not known")
        self.assertEqual(answer.body["field"], "cancel.job")
        published = (self.folder / "state/decisions.jsonl").read_text()
        self.assertEqual(json.loads(published)["reject"]["origin"], "post 1 over HTTP")
        future = weir.offer(time="2999-01-01T00:00:00Z", sample={"node": "n1"})
        self.refused(future, 422, "ahead of Weir's clock")

    def test_an_event_may_come_in_protobuf(self):
        weir = self.start().ready()
        ping = b"\x5a\x05hello"
        weir.call("POST", "/v1/events", ping, {"Content-Type": "application/x-protobuf"})
        self.assertEqual(weir.get("/v1/decisions")["items"][0]["pong"], "hello")

    def test_pages_neither_repeat_nor_skip_while_the_list_changes(self):
        weir = self.start().ready()
        weir.append({"node": node(f"n{index}")} for index in range(25))
        page, names = weir.get("/v1/nodes", limit=10), []
        self.assertEqual(page["total"], 25)
        weir.post(node_removed={"name": "n3"})
        weir.post(node_removed={"name": "n9"})
        while True:
            names += [one["name"] for one in page["items"]]
            if not page["next"]:
                break
            page = weir.get("/v1/nodes", limit=10, cursor=page["next"])
        self.assertEqual(names, [f"n{index}" for index in range(25)])

    def test_jobs_are_filtered_and_ordered(self):
        weir = self.start().ready()
        weir.post(node=node("n1", 4))
        weir.run_job(job="small", pool="/a/x", resources={"gpu": 1})
        weir.run_job(job="large", pool="/ab", resources={"gpu": 1}, tasks=2)
        weir.run_job(job="done", pool="/a")
        weir.post(finish={"job": "done", "error": "exit status 3"})
        for name, priority in [("older", 0), ("newer", 0), ("urgent", 9)]:
            weir.post(submit={"job": name, "priority": priority, "resources": {"gpu": 8}})

        def jobs(**query):
            return " ".join(one["job"] for one in weir.get("/v1/jobs", **query)["items"])

        self.assertEqual(jobs(), "urgent older newer large small done")
        self.assertEqual(jobs(state="running", sort="gpu"), "large small")
        self.assertEqual(jobs(reason="too_large", sort="name"), "newer older urgent")
        self.assertEqual(jobs(pool="/a"), "small done")
        self.assertEqual(jobs(node="n1", search="AR"), "large")
        self.assertIn("exit status 3", weir.get("/v1/jobs/done")["message"])

    def test_the_latest_run_stands_for_its_job(self):
        weir = self.start().ready()
        for run in ("b", "a"):
            weir.post(submit={"job": HOSTILE, "run": run})
        self.assertEqual(weir.get(named("jobs", HOSTILE))["run"], "a")
        weir.post(cancel={"job": HOSTILE, "run": "a"})
        self.assertEqual(weir.get(named("jobs", HOSTILE))["run"], "b")
        self.assertEqual(weir.get(named("jobs", HOSTILE), run="a")["state"], "CANCELLED")

    def test_a_link_has_the_figures_of_the_channel_model(self):
        weir = self.start(channel={"overhead": 0.1, "stale_after": "5s"}).ready()
        weir.post(node=node("n1"))
        weir.post(node=node("n2"))
        self.assertIsNone(weir.get("/v1/links/eth0", node="n1")["used_bps"])
        weir.post(drain={"node": "n2"})
        weir.run_job(job="feed", resources={"gpu": 1, "bandwidth": "20G"})
        weir.post(sample=sample("n1", used_bps=50e9, loss=0.01, delay_ms=2))
        weir.post(sample=sample("n2", used_bps=85e9))
        worst, link = weir.get("/v1/links")["items"]
        self.assertEqual((worst["node"], worst["condition"]), ("n2", "CONGESTED"))
        wanted = {"condition": "OK", "used_bps": 50e9, "other_bps": 30e9, "delay_ms": 2, "tasks": 1}
        wanted |= {"capacity_bps": 89.1e9, "headroom_bps": 39.1e9}  # 100G x 0.99 x 0.9, less 50G.
        self.assertEqual({key: link[key] for key in wanted}, wanted)
        self.assertEqual(weir.get("/v1/cards", node="n1")["items"][0]["headroom_bps"], 39.1e9)

        eventually(lambda: weir.get("/v1/links", condition="stale")["total"] == 2)
        history = weir.get("/v1/links/eth0", node="n1")["history"]
        measured = [point["used_bps"] for point in history if point["used_bps"] is not None]
        self.assertAlmostEqual(measured[-1] / 50e9, 1, places=5)
        self.assertIsNone(history[-1]["used_bps"])

    def test_pools_sum_up_what_is_beneath_them(self):
        pools = [{"path": "/ml", "reservation": {"gpu": 2}, "limit": {"gpu": 5}}]
        weir = self.start(pools=[*pools, {"path": "/ml/a"}, {"path": "/ml-ops"}]).ready()
        weir.post(node=node("n1", 8))
        weir.run_job(job="one", pool="/ml/a", tasks=3, resources={"gpu": 1})
        weir.run_job(job="two", pool="/ml", resources={"gpu": 0.5})
        weir.run_job(job="three", pool="/ml/a", resources={"gpu": 4})
        found = {one["path"]: one for one in weir.get("/v1/pools")["items"]}
        self.assertEqual(list(found), ["/", "/ml", "/ml/a", "/ml-ops"])
        wanted = {"used": 3.5, "waiting": 4, "reservation": 2, "limit": 5, "entitlement": 5}
        self.assertEqual(found["/ml"]["resources"]["gpu"], wanted)
        self.assertEqual((found["/ml"]["running_jobs"], found["/ml"]["waiting_jobs"]), (2, 1))
        self.assertEqual(found["/"]["resources"]["gpu"]["limit"], 8)

    def test_loans_rentals_and_forecasts_have_their_figures(self):
        weir = self.start(**sample_fleet.SETTINGS).ready()
        sample_fleet.lend(weir)
        (loan,) = weir.get("/v1/loans")["items"]
        self.assertEqual((loan["lease"], loan["state"]), ("spare", "OPEN"))
        self.assertEqual(loan["borrowed"]["gpu"], 2)
        self.assertAlmostEqual(loan["size"]["gpu"] + loan["kept"]["gpu"], 8)
        self.assertGreaterEqual(loan["kept"]["gpu"], 2.8)  # The owner's two cards, and 10%.
        (rental,) = weir.get("/v1/rentals")["items"]
        # 5 minutes to start, the job's 30, and 5 to spare.
        self.assertEqual((rental["state"], round(rental["cost"], 6)), ("REQUESTED", 8))
        (forecast,) = weir.get("/v1/forecasts", node="edge1")["items"]
        both = [one for one in forecast["history"] if None not in one.values()]
        self.assertGreater(len(both), 100)
        self.assertEqual(forecast["latest"], 2)
        for kind, words in {"loans": "spare", "rentals": "cloud-1", "forecasts": "web"}.items():
            self.assertIn(words, weir.command("get", kind))
        borrowed = 'weir_lease_borrowed{lease="spare",resource="gpu",shard="weir"} 2'
        self.assertIn(borrowed, weir.get("/metrics"))

    def test_a_migration_has_its_steps_and_its_end(self):
        weir = self.start(migration={"interval": "10ms"}).ready()
        weir.post(node=node("n1"))
        weir.run_job(job="train", migratable=True, resources={"gpu": 1})
        weir.post(node=node("n2"))
        weir.post(drain={"node": "n1"})

        def answer(**more):
            move = eventually(lambda: weir.get("/v1/migrations", state="moving")["items"])[0]
            weir.post(ack={"decision": move["steps"][-1]["decision"], **more})
            return weir.get(f"/v1/migrations/{move['id']}")

        answer(error="no room for the copy")
        aborted = answer()
        self.assertEqual(aborted["state"], "ABORTED")
        self.assertIn("no room for the copy", aborted["steps"][1]["message"])
        weir.post(finish={"job": "train"})
        weir.run_job(job="serve", migratable=True, resources={"gpu": 1})
        weir.post(node=node("n3"))
        weir.post(drain={"node": "n2"})
        moves = [answer() for _ in STEPS]
        self.assertEqual([move["state"] for move in moves], ["MOVING"] * 4 + ["DONE"])
        self.assertEqual([step["step"] for step in moves[-1]["steps"]], STEPS)
        self.assertEqual([step["node"] for step in moves[-1]["steps"]], ["n3"] * 4 + ["n2"])

    def test_a_live_explanation_is_that_of_the_journal_and_books_nothing(self):
        weir = self.start(**sample_fleet.SETTINGS).ready()
        sample_fleet.build(weir)
        gang = {"job": "gang", "tasks": 30, "min_tasks": 30, "resources": {"gpu": 8}}
        weir.post(submit=gang)
        before = weir.get("/v1/nodes")["items"]
        for job in ("export", "finetune", "gang"):
            replayed = json.loads(command("explain", job, "--json", "--config", weir.config))
            self.assertTrue(replayed["choice"]["refused"])
            self.assertEqual(weir.get(f"/v1/jobs/{job}/explanation"), replayed)
        self.assertGreater(replayed["choice"]["gang_fitted"], 0)
        self.assertEqual(weir.get("/v1/nodes")["items"], before)

    def test_a_restart_from_a_snapshot_shows_the_same(self):
        settings = sample_fleet.SETTINGS | {"journal": {"snapshot_interval": "1s"}}
        weir = self.start(**settings).ready()
        sample_fleet.build(weir)
        weir.run_job(job="short")
        weir.post(finish={"job": "short"})

        def last_snapshot():
            weir.post(ping="tick")
            return re.search(r"weir_snapshot_duration_seconds{\S* (\S+)", weir.get("/metrics"))[1]

        earlier = last_snapshot()
        eventually(lambda: last_snapshot() != earlier)
        weir.post(sample=sample("a1", used_bps=99e9))

        def state(of):
            lists = [
                of.get(f"/v1/{kind}", limit=200)["items"] for kind in ("nodes", "pools", "matrix")
            ]
            return lists + [one | {"sampled": 0} for one in of.get("/v1/links")["items"]]

        before = state(weir)
        weir.stop()
        again = self.start(**settings).ready()
        self.assertEqual(state(again), before)
        self.assertEqual(again.get("/v1/jobs/short")["state"], "SUCCEEDED")

    def test_the_stream_is_filtered_and_can_be_resumed(self):
        weir = self.start().ready()
        weir.post(submit={"job": "early"})
        stream = weir.stream(job="a")
        self.addCleanup(stream.close)
        self.assertEqual(stream.response.headers["Content-Type"], "text/event-stream")
        weir.post(submit={"job": "b"})
        first = weir.post(submit={"job": "a"})
        self.assertEqual(next(stream.decisions()), first["decisions"][0])
        self.assertEqual(next(stream.fields()), ("id", str(first["tick"])))

        weir.post(cancel={"job": "b"})
        weir.post(cancel={"job": "a"})
        resumed = weir.stream(headers={"Last-Event-ID": str(first["tick"])})
        self.addCleanup(resumed.close)
        self.assertEqual(
            [one["status"]["job"] for one in islice(resumed.decisions(), 2)], ["b", "a"]
        )

    def test_a_stream_says_what_it_can_no_longer_give(self):
        weir = self.start().ready()
        weir.append({"ping": str(number)} for number in range(70_000))
        stream = weir.stream(after=0)
        self.addCleanup(stream.close)
        self.assertIn(("event", "gap"), list(islice(stream.fields(), 4)))
        pongs = [int(one["pong"]) for one in islice(stream.decisions(), 45_000)]
        self.assertEqual(pongs, list(range(pongs[0], pongs[0] + 45_000)))

    def test_a_standby_says_where_the_owner_is_and_then_takes_over(self):
        owner = self.start().ready()
        standby = self.start(name="standby")
        owner.post(submit={"job": "kept"})
        eventually(lambda: standby.get("/v1/status")["shards"][0]["owner"] == owner.url)
        self.assertEqual(standby.call("GET", "/readyz").status, 503)
        self.assertEqual(standby.call("GET", "/healthz").status, 200)
        answer = standby.call("GET", "/v1/jobs?state=waiting")
        self.refused(answer, 307, owner.url)
        self.assertEqual(answer.headers["Location"], f"{owner.url}/v1/jobs?state=waiting")
        self.assertEqual(standby.offer(ping="x").status, 307)
        standby.command("submit", "followed")
        owner.stop()
        decisions = standby.ready().get("/v1/decisions")["items"]
        self.assertEqual([one["status"]["job"] for one in decisions], ["followed", "kept"])

    def test_a_bad_parameter_is_named(self):
        weir = self.start().ready()
        for query, field, words in [
            ("state=asleep", "state", "not one of WAITING"),
            ("limit=0", "limit", "from 1 to 1000"),
            ("limit=ten", "limit", "not a whole number"),
            ("cursor=abc", "cursor", "earlier page"),
            ("pool=ml", "pool", "/"),
            ("stat=waiting", "stat", "did you mean 'state'"),
            ("sort=name&sort=gpu", "sort", "twice"),
        ]:
            answer = weir.call("GET", f"/v1/jobs?{query}")
            self.refused(answer, 400, words)
            self.assertEqual(answer.body["field"], field)
        for path in (
            "jobs/%ff",
            "nodes/x",
            "links/x",
            "migrations/1-0",
            "decisions/9-9/explanation",
        ):
            self.assertEqual(weir.call("GET", f"/v1/{path}").status, 404, path)
        self.refused(weir.call("DELETE", "/v1/jobs/x"), 405, "only GET")
