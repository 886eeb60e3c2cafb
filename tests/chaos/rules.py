"""What must hold of any shard's history, whatever has crashed."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

import schema
from bookings import check_cards
from history import History, Violation
from schema import Message

# Enough of an event or a decision to tell it from any other.
Print: TypeAlias = tuple[object, ...]


def _job(key: Message) -> tuple[str, str]:
    return key.name.decode(), key.run.decode()


def _id(decision: Message) -> str:
    return f"{decision.tick}-{decision.index}"


def _sent_event(event: Message | None) -> Print:
    if event is None:
        return ("a record that does not parse",)
    kind = event.WhichOneof("payload")
    match kind:
        case "submit" | "cancel":
            return kind, getattr(event, kind).job, getattr(event, kind).run
        case "finish":
            return kind, event.finish.job, event.finish.run, event.finish.task, event.finish.attempt
        case "ack":
            return kind, event.ack.decision, event.ack.error
        case "ping":
            return kind, event.ping
        case "node":
            return kind, event.node.name
        case "sample" | "report":
            return kind, getattr(event, kind).node
        case "pause_migration" | "resume_migration":
            return ("migration_paused",)
    return (kind,)


def _recorded_event(event: Message) -> Print:
    kind = event.WhichOneof("payload")
    match kind:
        case "submit":
            return kind, *_job(event.submit.key)
        case "cancel":
            return kind, *_job(event.cancel)
        case "finish":
            return kind, *_job(event.finish.job), event.finish.task, event.finish.attempt
        case "ack":
            return kind, _id(event.ack.decision), event.ack.error.decode()
        case "ping":
            return kind, event.ping.decode()
        case "node":
            return kind, event.node.name.decode()
        case "sample" | "report":
            return kind, getattr(event, kind).node.decode()
    return (kind,)


def _published(decision: Message) -> Print:
    kind = decision.WhichOneof("payload")
    body = getattr(decision, kind)
    match kind:
        case "place":
            cards = tuple((card.name, card.milli) for card in body.cards)
            return decision.id, kind, body.job, body.run, body.task, body.attempt, body.node, cards
        case "release":
            return decision.id, kind, body.job, body.run, body.task, body.attempt, body.node
        case "migrate":
            return decision.id, kind, body.job, body.run, body.step
        case "status":
            return decision.id, kind, body.job, body.run, body.state, body.reason
        case "pong":
            return decision.id, kind, body
    return decision.id, kind


def _promised(effect: Message) -> Print:
    name, job = _id(effect.decision), _job(effect.job)
    change = effect.WhichOneof("change")
    body = getattr(effect, change)
    match change:
        case "placed":
            cards = tuple((card.name.decode(), card.share_milli) for card in body.cards)
            where = body.attempt.task, body.attempt.attempt, body.node.decode()
            return name, "place", *job, *where, cards
        case "withdrawn" | "stray_released":
            where = body.attempt.task, body.attempt.attempt, body.node.decode()
            return name, "release", *job, *where
        case "migrated":
            return name, "migrate", *job, body.step
        case "status_set":
            return name, "status", *job, body.state, body.reason
        case "pinged":
            return name, "pong", body.decode()
    return name, "notice"


def check_ticks(history: History) -> Iterator[Violation]:
    """Ticks count from 1. The epoch rises by one after a claim, and at no other time."""
    last = schema.journal.JournalEntry()
    for tick in history.ticks:
        entry = tick.entry
        if entry.tick != last.tick + 1:
            yield Violation("ticks", f"tick {entry.tick} follows tick {last.tick}")
        if entry.epoch != last.epoch + tick.claimed:
            yield Violation(
                "epochs", f"tick {entry.tick} has epoch {entry.epoch}, after {last.epoch}"
            )
        if any(decision.epoch != entry.epoch for decision in tick.decisions):
            yield Violation("epochs", f"a decision of tick {entry.tick} has another epoch")
        for clock in ("wall_us", "engine_us", "metrics_us"):
            if getattr(entry, clock) < getattr(last, clock):
                yield Violation("clocks", f"{clock} runs backwards in tick {entry.tick}")
        last = entry


def _compare(
    rule: str, where: str, due: Counter[Print], found: Counter[Print]
) -> Iterator[Violation]:
    for each in due - found:
        yield Violation(rule, f"{where}: lost: {each}")
    for each in found - due:
        yield Violation(rule, f"{where}: doubled or invented: {each}")


def check_events(history: History) -> Iterator[Violation]:
    """A tick holds exactly the records between its offsets and the last, but for its rejects."""
    for tick in history.ticks:
        sent = Counter(_sent_event(each.event) for each in tick.accepted())
        recorded = Counter(map(_recorded_event, tick.entry.events))
        yield from _compare("events", f"tick {tick.entry.tick}", sent, recorded)


def check_decisions(history: History) -> Iterator[Violation]:
    """What was published is exactly what the journal says was, and one reject a record at most."""
    for tick in history.ticks:
        where = f"tick {tick.entry.tick}"
        promised = Counter(_promised(e) for e in tick.entry.effects if e.HasField("decision"))
        published = Counter(_published(d) for d in tick.decisions if not d.HasField("reject"))
        yield from _compare("decisions", where, promised, published)
        rejected = Counter(d.reject.origin for d in tick.decisions if d.HasField("reject"))
        for origin in rejected - Counter(each.origin for each in tick.inputs):
            yield Violation("decisions", f"{where}: a reject too many for {origin}")


def check_outcomes(history: History) -> Iterator[Violation]:
    """Seen from outside: a pong for each ping, an end for each job, a place for each attempt."""
    accepted = [_sent_event(each.event) for tick in history.ticks for each in tick.accepted()]
    pings = Counter(each for each in accepted if each[0] == "ping")
    pongs: Counter[Print] = Counter(("ping", text) for text in history.decisions("pong"))
    yield from _compare("outcomes", "pongs", pings, pongs)
    jobs = Counter({each for each in accepted if each[0] == "submit"})
    ends: Counter[Print] = Counter(
        ("submit", status.job, status.run)
        for status in history.decisions("status")
        if status.state in schema.FINAL_STATES
    )
    yield from _compare("outcomes", "final statuses", jobs, ends)
    places = Counter((p.job, p.run, p.task, p.attempt) for p in history.decisions("place"))
    for attempt, count in places.items():
        if count > 1:
            yield Violation("outcomes", f"{attempt} was placed {count} times")


def check(history: History) -> list[Violation]:
    rules = (check_ticks, check_events, check_decisions, check_outcomes, check_cards)
    return history.faults + [violation for rule in rules for violation in rule(history)]
