"""Plants one fault at a time in the records of a sound run, to show that each rule can fail."""

from collections.abc import Callable
from dataclasses import replace

import xxhash

import schema
from history import assemble, first_seed
from rules import check
from schema import Message
from topics import Record, Topics


def _middle(records: list[Record], test: Callable[[bytes], bool]) -> int:
    matches = [index for index, record in enumerate(records) if test(record.value)]
    return matches[len(matches) // 2]


def _a_decision(topics: Topics, kind: str) -> int:
    parse = schema.decisions.Decision.FromString
    return _middle(topics.decisions, lambda value: parse(value).HasField(kind))


def _entry_of(value: bytes) -> Message:
    """An empty one for a record that is not a whole entry."""
    chunk = schema.journal.JournalChunk.FromString(value)
    whole = chunk.count == 1 and not chunk.snapshot
    return schema.journal.JournalEntry.FromString(chunk.data if whole else b"")


def _a_tick(topics: Topics) -> int:
    return _middle(topics.journal, lambda value: len(_entry_of(value).events) > 0)


def _edit_tick(topics: Topics, edit: Callable[[Message], object]) -> None:
    index = _a_tick(topics)
    record = topics.journal[index]
    chunk, entry = schema.journal.JournalChunk.FromString(record.value), _entry_of(record.value)
    edit(entry)
    chunk.data = entry.SerializeToString()
    chunk.checksum = xxhash.xxh3_64_intdigest(chunk.data, first_seed(chunk))
    topics.journal[index] = replace(record, value=chunk.SerializeToString())


def _double(records: list[Record], index: int) -> None:
    records.insert(index, records[index])


def _damage_a_chunk(topics: Topics) -> None:
    index = _a_tick(topics)
    chunk = schema.journal.JournalChunk.FromString(topics.journal[index].value)
    chunk.data = chunk.data[:-1] + bytes([chunk.data[-1] ^ 1])
    topics.journal[index] = replace(topics.journal[index], value=chunk.SerializeToString())


def _move_a_place(topics: Topics) -> None:
    index = _a_decision(topics, "place")
    decision = schema.decisions.Decision.FromString(topics.decisions[index].value)
    decision.place.node += "-other"
    topics.decisions[index] = replace(topics.decisions[index], value=decision.SerializeToString())


def _keep_tasks_running(topics: Topics) -> None:
    """As if Weir had freed a tenth of the shares with no word from their agents."""
    for index, record in list(enumerate(topics.inputs))[::10]:
        if record.value.startswith(b"\x4a"):  # The tag of Event.finish.
            event = schema.events.Event.FromString(record.value)
            event.finish.attempt += 1
            topics.inputs[index] = replace(record, value=event.SerializeToString())


def _leave_input_unread(topics: Topics) -> None:
    topics.inputs.append(replace(topics.inputs[0], offset=2**40))


# The rule that must object, for each fault.
FAULTS: dict[str, tuple[str, Callable[[Topics], object]]] = {
    "a lost place": ("decisions", lambda t: t.decisions.pop(_a_decision(t, "place"))),
    "a doubled place": ("decisions", lambda t: _double(t.decisions, _a_decision(t, "place"))),
    "a place that differs from the journal": ("decisions", _move_a_place),
    "a doubled pong": ("outcomes", lambda t: _double(t.decisions, _a_decision(t, "pong"))),
    "a late word from an old owner": ("order", lambda t: t.decisions.append(t.decisions.pop(0))),
    "a lost tick": ("ticks", lambda t: t.journal.pop(_a_tick(t))),
    "a doubled tick": ("ticks", lambda t: _double(t.journal, _a_tick(t))),
    "a damaged chunk": ("chunks", _damage_a_chunk),
    "a stale epoch": ("epochs", lambda t: _edit_tick(t, lambda e: e.ClearField("epoch"))),
    "a clock set back": ("clocks", lambda t: _edit_tick(t, lambda e: e.ClearField("wall_us"))),
    "a lost event": ("events", lambda t: _edit_tick(t, lambda e: e.events.pop())),
    "a doubled event": ("events", lambda t: _edit_tick(t, lambda e: e.events.append(e.events[0]))),
    "offsets set back": ("offsets", lambda t: _edit_tick(t, lambda e: e.ClearField("positions"))),
    "input that nobody read": ("offsets", _leave_input_unread),
    "an overbooked card": ("cards", _keep_tasks_running),
}


def unnoticed_faults(sound: Topics) -> list[str]:
    missed = []
    for name, (rule, plant) in FAULTS.items():
        topics = Topics(list(sound.inputs), list(sound.decisions), list(sound.journal))
        plant(topics)
        if all(violation.rule != rule for violation in check(assemble(topics))):
            missed.append(name)
    return missed
