"""A simulated fleet with something to see in every view."""

import math
import random
from datetime import UTC, datetime, timedelta

from rig import eventually, node

SETTINGS = {
    "pools": [
        {"path": "/research", "reservation": {"gpu": 192}, "limit": {"gpu": 320}},
        {"path": "/research/language", "reservation": {"gpu": 128}},
        {"path": "/research/vision", "reservation": {"gpu": 64}},
        {"path": "/serving", "reservation": {"gpu": 96}},
        {"path": "/sandbox", "limit": {"gpu": 16}},
    ],
    "leases": [{"name": "spare", "cluster": "edge", "max": {"gpu": 6}}],
    "overflow": [{"name": "cloud", "resources": {"fpga": 1}, "max_nodes": 2, "price": 12}],
    "preemption": {"enabled": False},
    "migration": {"interval": "200ms"},
    "channel": {"window": "1s", "smoothing": 0.8, "lookahead": "3s", "stale_after": "1h"},
}
RACKS = {"rack-a": "east", "rack-b": "east", "rack-c": "east", "rack-d": "west", "rack-e": "west"}
NODES = {f"{rack[-1]}{index}": rack for rack in RACKS for index in range(1, 11)}


def job(name, pool, tasks, gpu, bandwidth, **more):
    resources = {"gpu": gpu, "cpu": 12 * gpu, "memory": f"{96 * gpu}Gi", "bandwidth": bandwidth}
    return {"job": name, "pool": pool, "tasks": tasks, "resources": resources, **more}


def build(weir):
    """The job `transcode` is the only one that can move."""
    weir.append(
        [{"link": {"name": rack, "cluster": at, "bandwidth": "800G"}} for rack, at in RACKS.items()]
        + [
            {"node": node(name, 8, rack, cluster=RACKS[rack], labels={"rack": rack})}
            for name, rack in NODES.items()
        ]
    )
    for one in [
        job("transcode", "/serving", 1, 2, "30G", migratable=True, max_delay="5ms"),
        job("pretrain-7b", "/research/language", 20, 8, "40G", min_tasks=20, run="dec-28"),
        job("segment", "/research/vision", 10, 4, "15G"),
        job("chat", "/serving", 24, 2, "8G", kind="service"),
        job("notebook", "/sandbox", 14, 1, "1G"),
        job("sweep", "/sandbox", 1, 4, "1G"),
        job("finetune", "/research/vision", 1, 16, "10G", priority=5),
        job("export", "/serving", 1, 1, "97G", max_delay="1ms", selector={"rack": "rack-a"}),
    ]:
        if one["job"] == "export":
            weir.append(readings(weir))
        weir.run_job(**one)


def lend(weir):
    """A node whose owner has used two to four cards for two hours, a borrower, and a rental."""
    now = datetime.now(UTC)
    web = {"job": "web", "kind": "service", "scale": {"per_task": 100, "max_tasks": 9}}
    weir.append([{"node": node("edge1", 8, cluster="edge", labels={"at": "edge"})}])
    weir.run_job(**web)
    history = []
    for minute in range(-120, 1):
        time = (now + timedelta(minutes=minute)).isoformat()
        busy = 3 - math.cos(minute / 40)
        cards = [{"name": f"gpu{at}", "utilization": min(max(busy - at, 0), 1)} for at in range(8)]
        history.append({"time": time, "sample": {"node": "edge1", "cards": cards}})
        history.append({"time": time, "load": {"job": "web", "value": 70 * busy}})
    weir.append(history)
    weir.run_job(job="scavenge", resources={"gpu": 2}, selector={"at": "edge"})
    due = (now + timedelta(minutes=35)).isoformat()
    weir.post(submit={"job": "due", "resources": {"fpga": 1}, "duration": "30m", "deadline": due})
    eventually(lambda: weir.get("/v1/rentals")["items"], "a request for a node")


def readings(weir):
    """Each node's bookings, and some traffic of others."""
    chance = random.Random(1)
    links = weir.get("/v1/links", sort="name")["items"]
    return [
        {
            "sample": {
                "node": link["node"],
                "links": [
                    {
                        "name": "eth0",
                        "used_bps": link["booked_bps"] + chance.uniform(2e9, 35e9),
                        "delay_ms": 0.2,
                    }
                ],
            }
        }
        for link in links
        if link["node"]
    ]
