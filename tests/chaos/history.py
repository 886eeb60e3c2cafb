"""Turns a shard's records into ticks, each with the input that it took and what it published."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import xxhash
from google.protobuf.message import DecodeError

import schema
from schema import Message
from topics import Record, Topics


@dataclass(frozen=True)
class Violation:
    rule: str
    message: str


@dataclass(frozen=True)
class Input:
    origin: str  # As a reject spells it.
    event: Message | None  # None if it does not parse.


@dataclass
class Tick:
    entry: Message
    claimed: bool  # A claim stands between the previous entry and this one.
    inputs: list[Input] = field(default_factory=list)
    decisions: list[Message] = field(default_factory=list)

    def accepted(self) -> list[Input]:
        rejected = {each.reject.origin for each in self.decisions if each.HasField("reject")}
        return [each for each in self.inputs if each.origin not in rejected]


@dataclass
class History:
    ticks: list[Tick] = field(default_factory=list)
    snapshots: int = 0
    faults: list[Violation] = field(default_factory=list)  # What kept records from fitting in.

    def fault(self, rule: str, message: str) -> None:
        self.faults.append(Violation(rule, message))

    def decisions(self, kind: str) -> Iterator[Message]:
        for tick in self.ticks:
            yield from (getattr(each, kind) for each in tick.decisions if each.HasField(kind))


def first_seed(chunk: Message) -> int:
    label = 2 * chunk.base + chunk.snapshot
    return int(chunk.tick + (chunk.count << 32) + label * 0x9E3779B97F4A7C15) % 2**64


def _add_journal(history: History, records: list[Record]) -> None:
    pieces: list[Message] = []
    claimed = False
    for record in records:
        if not record.value:
            claimed = True
            continue
        chunk = schema.journal.JournalChunk.FromString(record.value)
        seed = pieces[-1].checksum if pieces else first_seed(chunk)
        if (
            chunk.index != len(pieces)
            or xxhash.xxh3_64_intdigest(chunk.data, seed) != chunk.checksum
        ):
            history.fault("chunks", f"the chunk at offset {record.offset} is damaged or misplaced")
            pieces = []
            continue
        pieces.append(chunk)
        if len(pieces) < chunk.count:
            continue
        if not chunk.snapshot:
            data = b"".join(piece.data for piece in pieces)
            history.ticks.append(Tick(schema.journal.JournalEntry.FromString(data), claimed))
            claimed = False
        elif history.ticks and history.ticks[-1].entry.tick == chunk.tick:
            history.snapshots += 1
        else:
            history.fault("ticks", f"the snapshot of tick {chunk.tick} does not follow that tick")
        pieces = []
    if pieces:
        history.fault("chunks", "the journal ends in the middle of an item")


def _input_of(record: Record) -> Input:
    origin = f"topic {record.topic}, partition {record.partition}, offset {record.offset}"
    try:
        return Input(origin, schema.events.Event.FromString(record.value))
    except DecodeError:
        return Input(origin, None)


def _add_inputs(history: History, records: list[Record]) -> None:
    partitions: dict[tuple[str, int], list[Record]] = defaultdict(list)
    for record in records:
        partitions[record.topic, record.partition].append(record)
    reached: dict[tuple[str, int], int] = defaultdict(int)
    taken: dict[tuple[str, int], int] = defaultdict(int)
    for tick in history.ticks:
        now = {(at.topic.decode(), at.partition): at.next_offset for at in tick.entry.positions}
        for place in sorted(now.keys() | reached.keys()):
            if now.get(place, 0) < reached[place]:
                history.fault("offsets", f"tick {tick.entry.tick} goes back in {place}")
                continue
            reached[place] = now.get(place, 0)
            end = bisect.bisect_left(partitions[place], reached[place], key=lambda r: r.offset)
            tick.inputs += map(_input_of, partitions[place][taken[place] : end])
            taken[place] = end
    for place, held in partitions.items():
        if taken[place] < len(held):
            history.fault("offsets", f"no tick took {_input_of(held[taken[place]]).origin}")


def _add_decisions(history: History, records: list[Record]) -> None:
    ticks = {tick.entry.tick: tick for tick in history.ticks}
    latest: dict[int, int] = defaultdict(int)
    for record in records:
        decision = schema.decisions.Decision.FromString(record.value)
        if decision.tick < latest[record.partition]:
            history.fault("order", f"decision {decision.id} comes after those of a later tick")
        latest[record.partition] = decision.tick
        if decision.tick in ticks:
            ticks[decision.tick].decisions.append(decision)
        else:
            history.fault("decisions", f"decision {decision.id} is of a tick that never was")


def assemble(topics: Topics) -> History:
    history = History()
    _add_journal(history, topics.journal)
    _add_inputs(history, topics.inputs)
    _add_decisions(history, topics.decisions)
    return history
