"""Reads all committed records of a shard's topics."""

import time
from dataclasses import dataclass

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

PATIENCE_S = 120


@dataclass(frozen=True)
class Record:
    topic: str
    partition: int
    offset: int
    key: bytes
    value: bytes


@dataclass(frozen=True)
class Topics:
    """Within a partition, records are in the order of their offsets."""

    inputs: list[Record]
    decisions: list[Record]
    journal: list[Record]


def reader(broker: str, isolation: str = "read_committed") -> Consumer:
    return Consumer(
        {
            "bootstrap.servers": broker,
            "group.id": "weir-chaos",
            "isolation.level": isolation,
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 20,
            "reconnect.backoff.max.ms": 1000,
            "log_level": 0,
        }
    )


def assign_all(consumer: Consumer, names: list[str]) -> set[tuple[str, int]]:
    known = consumer.list_topics(timeout=PATIENCE_S).topics
    partitions = {(name, index) for name in names for index in known[name].partitions}
    consumer.assign([TopicPartition(name, index, OFFSET_BEGINNING) for name, index in partitions])
    return partitions


def read(broker: str, *names: str, isolation: str = "read_committed") -> list[Record]:
    consumer = reader(broker, isolation)
    unfinished = assign_all(consumer, list(names))
    records = []
    deadline = time.monotonic() + PATIENCE_S
    while unfinished:
        if time.monotonic() > deadline:
            raise TimeoutError(f"cannot read {sorted(unfinished)} to the end")
        for message in consumer.consume(1000, 0.05):
            place = (message.topic(), message.partition())
            if message.error() is None:
                key, value = message.key() or b"", message.value() or b""
                records.append(Record(*place, message.offset(), key, value))
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unfinished.discard(place)
            else:
                raise KafkaException(message.error())
    consumer.close()
    return records


def read_shard(broker: str, shard: str) -> Topics:
    return Topics(
        inputs=read(broker, f"{shard}.events", f"{shard}.metrics"),
        decisions=read(broker, f"{shard}.decisions"),
        journal=read(broker, f"{shard}.journal"),
    )
