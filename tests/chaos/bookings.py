"""Works out what each card holds from the commands and the agents' answers, not from the ledger."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from history import History, Violation
from schema import Message

WHOLE_CARD = 1000

Attempt: TypeAlias = tuple[str, str, int, int]


def _attempt(body: Message) -> Attempt:
    return body.job, body.run, body.task, body.attempt


class Cards:
    """A place takes a share, until the agent refuses it, finishes it or acks its release."""

    def __init__(self) -> None:
        self.registered: set[tuple[str, str]] = set()
        self.taken: Counter[tuple[str, str]] = Counter()
        self.places: dict[Attempt, Message] = {}
        self.commands: dict[str, tuple[str, Attempt]] = {}

    def hear(self, event: Message) -> None:
        if event.HasField("node"):
            self.registered |= {(event.node.name, card.name) for card in event.node.cards}
        elif event.HasField("finish"):
            self._free(_attempt(event.finish))
        elif (
            event.HasField("ack") and not event.ack.pending and event.ack.decision in self.commands
        ):
            kind, attempt = self.commands[event.ack.decision]
            if (kind == "place") == bool(event.ack.error):
                self._free(attempt)

    def obey(self, decision: Message) -> Iterator[str]:
        if decision.HasField("release"):
            self.commands[decision.id] = "release", _attempt(decision.release)
        if not decision.HasField("place"):
            return
        place = decision.place
        self.commands[decision.id] = "place", _attempt(place)
        self.places[_attempt(place)] = place
        for card in place.cards:
            key = place.node, card.name
            self.taken[key] += card.milli
            if self.taken[key] > (WHOLE_CARD if key in self.registered else 0):
                yield f"decision {decision.id} brings {key} to {self.taken[key]} thousandths"

    def _free(self, attempt: Attempt) -> None:
        if (place := self.places.pop(attempt, None)) is not None:
            for card in place.cards:
                self.taken[place.node, card.name] -= card.milli


def check_cards(history: History) -> Iterator[Violation]:
    cards = Cards()
    for tick in history.ticks:
        for each in tick.accepted():
            if each.event is not None:
                cards.hear(each.event)
        for decision in tick.decisions:
            yield from (Violation("cards", message) for message in cards.obey(decision))
