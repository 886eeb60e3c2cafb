"""The API and other clients, on a real Apache Kafka."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from rig import PATIENCE, Case, command, eventually, node
from spec import ROOT

EXAMPLES = ROOT / "examples/python"


class OnKafka(Case):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.addClassCleanup(cls.kafka, "stop")
        cls.brokers = cls.kafka("start").splitlines()[-1]

    @classmethod
    def kafka(cls, action):
        environment = os.environ | {"WEIR_KAFKA_DIR": str(cls.work / "kafka")}
        return subprocess.check_output([ROOT / "scripts/kafka", action], env=environment, text=True)

    def serve(self, prefix, name="weir", settings=None, **more):
        kafka = {"brokers": self.brokers, "prefix": prefix, **more}
        return self.start(name=name, kafka=kafka, **(settings or {}))

    def first_record(self, topic):
        settings = {"group.id": topic, "auto.offset.reset": "earliest"}
        consumer = Consumer({"bootstrap.servers": self.brokers, **settings})
        self.addCleanup(consumer.close)
        consumer.subscribe([topic])
        return consumer.poll(PATIENCE).value()

    def produce(self, topic, value):
        producer = Producer({"bootstrap.servers": self.brokers})
        producer.produce(topic, value)
        self.assertEqual(producer.flush(PATIENCE), 0)

    def test_the_python_examples_run_a_job(self):
        weir = self.serve("weir", format="json").ready()
        executor = subprocess.Popen([sys.executable, EXAMPLES / "executor.py", self.brokers, "n1"])
        self.addCleanup(executor.wait)
        self.addCleanup(executor.terminate)

        def produce(*job):
            arguments = [sys.executable, EXAMPLES / "producer.py", self.brokers, "n1", *job]
            return subprocess.run(
                arguments, capture_output=True, text=True, timeout=PATIENCE, check=False
            )

        made = self.folder / "made; by the job"
        done = produce("hello", "touch", made)
        self.assertEqual((done.returncode, done.stdout.split()[-1]), (0, "SUCCEEDED"), done)
        self.assertTrue(made.exists())
        failed = produce("broken", "false")
        self.assertEqual(failed.returncode, 1)
        self.assertRegex(failed.stdout, "FAILED .*exit status 1")

        weir.command("submit", "long", "--spec", '["sleep", "60"]')
        eventually(lambda: weir.get("/v1/jobs/long")["state"] == "RUNNING")
        weir.command("cancel", "long")
        eventually(lambda: weir.get("/v1/jobs/long")["state"] == "CANCELLED")

    def test_confluents_protobuf_serializers_are_understood_both_ways(self):
        schemas = ROOT / "schemas"
        files = [schemas / "weir/v1/events.proto", schemas / "weir/v1/decisions.proto"]
        subprocess.run(["protoc", f"-I{schemas}", f"--python_out={self.work}", *files], check=True)
        self.enterContext(mock.patch.object(sys, "path", [*sys.path, str(self.work)]))
        event = importlib.import_module("weir.v1.events_pb2").Event
        decision = importlib.import_module("weir.v1.decisions_pb2").Decision
        self.serve("framed", schema_id=70_000).ready()

        registry = mock.Mock(**{"register_schema.return_value": 258})
        context = SerializationContext("framed.events", MessageField.VALUE)
        self.produce(
            "framed.events", ProtobufSerializer(event, registry)(event(ping="hi"), context)
        )
        record = self.first_record("framed.decisions")
        self.assertEqual(record[:6], b"\0" + (70_000).to_bytes(4, "big") + b"\0")
        self.assertEqual(ProtobufDeserializer(decision)(record, context).pong, "hi")

    def test_confluents_json_serializers_are_understood_both_ways(self):
        self.serve("json", format="json", schema_id=5).ready()
        schema = json.dumps({"title": "Any", "type": "object"})
        registry = mock.Mock(
            **{"register_schema.return_value": 4, "get_schema.return_value": Schema(schema, "JSON")}
        )
        context = SerializationContext("json.events", MessageField.VALUE)
        self.produce("json.events", JSONSerializer(schema, registry)({"ping": "hi"}, context))
        self.assertEqual(
            JSONDeserializer(schema)(self.first_record("json.decisions"), context)["pong"], "hi"
        )

    def test_posts_outlive_their_owner(self):
        owner = self.serve("handed").ready()
        standby = self.serve("handed", "standby")
        owner.post(node=node("n1"))
        place = owner.run_job(job="train", resources={"gpu": 1})["decisions"][0]["id"]
        self.assertEqual(owner.get(f"/v1/decisions/{place}/explanation")["choice"]["fitting"], 1)
        eventually(lambda: standby.call("GET", "/v1/jobs").status == 307)
        self.assertIn("RUNNING", standby.command("get", "job", "train"))
        owner.stop()
        self.assertEqual(standby.ready().get("/v1/jobs/train")["state"], "RUNNING")
        standby.post(finish={"job": "train"})
        command("replay", "--journal", "--verify", "--config", standby.config)

    def test_each_shard_has_a_view_of_its_own(self):
        weir = self.serve("fleet", shards=["east", "west"])
        eventually(lambda: {one["role"] for one in weir.get("/v1/status")["shards"]} == {"OWNER"})
        weir.command("submit", "eastern", "--shard", "east")
        self.assertEqual(weir.get("/v1/jobs", shard="fleet.east")["total"], 1)
        self.assertEqual(weir.get("/v1/jobs", shard="west")["total"], 0)
        self.refused(weir.call("GET", "/v1/jobs"), 400, "fleet.east, fleet.west")
        metrics = weir.get("/metrics")
        self.assertIn('weir_waiting_jobs{reason="NO_NODES",shard="fleet.east"} 1', metrics)
        self.assertIn('weir_waiting_jobs{reason="NO_NODES",shard="fleet.west"} 0', metrics)
        self.assertEqual(metrics.count("# TYPE weir_waiting_jobs"), 1)

    def test_a_shadow_can_be_read_and_takes_no_posts(self):
        self.serve("real").ready().post(node=node("n1"))
        shadow = self.serve("trial", "shadow", {"shadow": {"of": "real"}}).ready()
        self.assertEqual(shadow.get("/v1/nodes")["total"], 1)
        self.refused(shadow.offer(ping="x"), 409, "a shadow")

    def test_without_kafka_it_is_alive_and_not_ready(self):
        weir = self.serve("outage").ready()
        weir.post(node=node("n1"))
        self.kafka("stop")
        try:
            self.assertIn(weir.offer(submit={"job": "late"}).status, (503, 504))
            eventually(lambda: weir.call("GET", "/readyz").status == 503)
            weir.get("/healthz")
            weir.get("/metrics")
        finally:
            self.kafka("start")
        eventually(lambda: weir.offer(submit={"job": "late"}).status == 200)
        self.assertEqual(len(weir.get("/v1/jobs/late")["places"]), 1)
