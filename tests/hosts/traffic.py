"""Numbered UDP traffic, and what became of it.

traffic.py send RATE ADDRESS...   RATE packets a second to each, until its input ends
traffic.py flood                  each line of input is "BITS_PER_SECOND ADDRESS..."
traffic.py receive FOLDER         as a task: notes each packet of its flow, until SIGTERM
"""

import itertools
import os
import select
import signal
import socket
import struct
import sys
import time
from pathlib import Path

PORT = 7000
HEADERS = 42  # Ethernet, IP and UDP.
FRAME, FLOOD_FRAME = 250, 1442
SENT = struct.Struct("qq")  # A packet's number, and when it was sent.
RECEIVED = struct.Struct("qqq")  # Those, and when the kernel had it. Nanoseconds on one clock.
SO_TIMESTAMPNS, SO_RCVBUFFORCE = 35, 33


def send(rate, *addresses):
    """Prints the next number for each line of its input."""
    out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    began = time.monotonic()
    for number in itertools.count():
        if select.select([0], [], [], max(began + number / int(rate) - time.monotonic(), 0))[0]:
            print(number, flush=True)
            if not os.read(0, 1):
                return
        for address in addresses:
            packet = SENT.pack(number, time.time_ns()).ljust(FRAME - HEADERS)
            out.sendto(packet, (address, PORT))


def flood():
    out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    out.setsockopt(
        socket.SOL_SOCKET, 32, 1 << 28
    )  # SO_SNDBUFFORCE: a full queue must not stall it.
    due, rate, addresses = 0, 0, []
    while True:
        if select.select([0], [], [], max(due - time.monotonic(), 0) if addresses else None)[0]:
            if not (line := sys.stdin.readline()):
                return
            rate, *addresses = line.split()
            due = time.monotonic()
        due += FLOOD_FRAME * 8 / float(rate)
        for address in addresses:
            out.sendto(bytes(FLOOD_FRAME - HEADERS), (address, 9))


def receive(folder):
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    inlet = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    inlet.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 26)
    inlet.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    # Another copy may be on another interface of this host.
    interface = os.environ["WEIR_INTERFACES"].encode()
    inlet.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, interface)
    inlet.bind((os.environ["WEIR_FLOW"], PORT))
    inlet.settimeout(0.02)
    path = Path(folder) / f"{os.environ['WEIR_JOB']}.{os.environ['WEIR_ID']}.packets"
    with path.open("wb") as notes:
        while True:
            try:
                packet, [(_, _, stamp)], _, _ = inlet.recvmsg(SENT.size, 64)
            except TimeoutError:
                notes.flush()
                if stopping:
                    return
                continue
            seconds, nanoseconds = struct.unpack("qq", stamp)
            notes.write(RECEIVED.pack(*SENT.unpack(packet), seconds * 10**9 + nanoseconds))


def account(folder, job, numbers, rate):
    """What became of the packets with these numbers, over all copies of the job's task."""
    arrivals = []
    for path in Path(folder).glob(f"{job}.*.packets"):
        noted = path.read_bytes()
        whole = noted[: len(noted) - len(noted) % RECEIVED.size]
        arrivals += [one for one in RECEIVED.iter_unpack(whole) if one[0] in numbers]
    first, highest, reordered = {}, -1, 0
    for number, sent, arrived in sorted(arrivals, key=lambda one: one[2]):
        if number not in first:
            first[number] = (sent, arrived)
            reordered += number < highest
            highest = max(highest, number)
    delays = sorted((arrived - sent) / 1e6 for sent, arrived in first.values())
    gaps = [later[1] - earlier[1] for earlier, later in itertools.pairwise(first.values())]
    gaps.append((numbers.stop - max(highest, numbers.start)) / rate * 1e9)
    return {
        "sent": len(numbers),
        "lost": len(numbers) - len(first),
        "duplicated": len(arrivals) - len(first),
        "reordered": reordered,
        "longest_gap_ms": max(gaps) / 1e6,
        "mean_delay_ms": sum(delays) / max(len(delays), 1),
        "p99_delay_ms": delays[len(delays) * 99 // 100] if delays else 0,
    }


if __name__ == "__main__":
    {"send": send, "flood": flood, "receive": receive}[sys.argv[1]](*sys.argv[2:])
