"""The agent finds and measures a host: links on a real kernel, and the rest against stand-ins."""

import json
import os
import subprocess
from pathlib import Path
from unittest import mock

import lab
from case import HostCase
from rig import eventually

FAKE_NVML = str(Path(lab.AGENT).parent / "tests/hosts/libfake_nvml.so")


class Links(HostCase):
    def test_backlog_and_drops_are_those_of_the_queue(self):
        lab.shape(self.host, "up0", 5_000_000, 100_000)
        self.start(interval="500ms")
        with subprocess.Popen(
            lab.on(self.host, *lab.TRAFFIC, "flood"), stdin=subprocess.PIPE
        ) as flood:
            flood.stdin.write(b"10e6 10.1.1.1\n")
            flood.stdin.flush()
            eventually(
                lambda: (
                    (link := self.latest("links", "up0")).get("queue_bytes", 0) > 90_000
                    and abs(link["loss"] - 0.5) < 0.05
                    and abs(link["used_bps"] - 5e6) < 3e5
                )
            )
        lab.ip(self.peer, "link set port1 down")
        self.logged("interface up0 is down")

    def test_the_host_is_as_the_kernel_says(self):
        self.start()
        sample = eventually(lambda: self.agent.said("sample"))[0]
        resources = self.agent.said("node")[0]["resources"]
        self.assertEqual(resources["cpu"], str(os.cpu_count()))
        self.assertTrue(0 < sample["usage"]["memory"] < os.sysconf("SC_PHYS_PAGES") * 4096)
        has_pressure = subprocess.call(["cat", "/proc/pressure/io"], stdout=subprocess.DEVNULL) == 0
        self.assertEqual(
            set(sample.get("pressure", {})), {"cpu", "memory", "io"} if has_pressure else set()
        )


class Nics(HostCase):
    def setUp(self):
        """`up0` has four virtual functions, of which the first is up and the second in a VM."""
        super().setUp()
        self.sysfs = self.folder / "sys"
        for node in ("node0", "node1"):
            (self.sysfs / "devices/system/node" / node).mkdir(parents=True)
        parent = self.device("0000:3b:00.0", "up0", speed=25000)
        (parent / "numa_node").write_text("1\n")
        (parent / "sriov_numvfs").write_text("4\n")
        (parent / "driver").symlink_to("../drivers/mlx5_core")
        for index, flags in enumerate(("0x1003", None, "0x1002", "0x1002")):
            function = self.device(
                f"0000:3b:01.{index}", flags and f"vf{index}", speed=25000, flags=flags
            )
            (function / "physfn").symlink_to(parent)
            (parent / f"virtfn{index}").symlink_to(function)
        self.device("0000:01:00.0", "unplugged", speed=-1)
        (self.sysfs / "class/net/bridge0").mkdir()

    def device(self, address, interface, **files):
        device = self.sysfs / "devices" / address
        device.mkdir()
        if interface:
            (folder := device / "net" / interface).mkdir(parents=True)
            (folder / "device").symlink_to(device)
            (self.sysfs / "class/net").mkdir(parents=True, exist_ok=True)
            (self.sysfs / "class/net" / interface).symlink_to(folder)
            for name, value in files.items():
                (folder / name).write_text(f"{value}\n")
        return device

    def test_physical_ones_are_found_with_no_settings(self):
        agent = lab.Agent(self.folder, "n1", self.host, "--stdio", sysfs="sys")
        self.addCleanup(agent.stop)
        node = eventually(lambda: agent.said("node"))[0]
        card = {"name": "up0", "kind": "nic", "model": "mlx5_core", "queues": 4, "numa": 1}
        self.assertEqual(node["cards"], [card | {"path": ["up0"]}])
        self.assertEqual(node["links"], [{"name": "up0", "bandwidth": "25G"}])
        self.assertEqual(node["labels"], {"numa_nodes": "2"})
        self.assertIn("interface unplugged is left out", agent.log.read_text())

    def test_a_task_gets_only_idle_functions_and_the_kernels_true_answer_on_their_rate(self):
        seen = self.folder / "seen"
        self.start(
            sysfs="sys", hooks={"start": ["/usr/bin/tee", str(seen)], "wait": ["/bin/sleep", "600"]}
        )
        one = [{"name": "up0", "queues": 1}]
        self.do(self.place(cards=one))
        function = {"parent": "up0", "index": 2, "address": "0000:3b:01.2", "interface": "vf2"}
        self.assertEqual(json.loads(seen.read_text())["virtual_functions"], [function])
        # A veth has none.
        error = self.answer(self.place(job="k", cards=one, resources={"bandwidth": "1G"}))
        self.assertEqual(
            error, "cannot set the rate of virtual function 3 of up0: Operation not supported"
        )
        self.do(self.place(job="l", cards=one))
        self.assertIn("has 0 free virtual functions", self.answer(self.place(job="m", cards=one)))


class Gpus(HostCase):
    def setUp(self):
        super().setUp()
        self.faults = self.folder / "faults"
        self.enterContext(mock.patch.dict(os.environ, WEIR_FAKE_NVML=str(self.faults)))

    def gpus(self):
        node = eventually(lambda: self.agent.said("node"))[-1]
        return [card for card in node["cards"] if card.get("kind", "gpu") == "gpu"]

    def test_pcie_is_a_link_and_an_unsupported_call_is_named_once(self):
        self.faults.write_text("nvmlDeviceGetPcieThroughput 1 3")
        self.start(nvml=FAKE_NVML)
        eventually(lambda: len(self.agent.said("sample")) > 5 and self.latest("cards", "gpu1"))
        card = {
            "name": "gpu0",
            "kind": "gpu",
            "model": "Stand-in",
            "uuid": "GPU-0",
            "memory": "1Gi",
        }
        self.assertEqual({"kind": "gpu"} | self.gpus()[0], card | {"path": ["gpu0-pcie", "up0"]})
        self.assertEqual(self.latest("links", "gpu0-pcie")["used_bps"], 368e9)
        self.assertEqual(self.latest("cards", "gpu1"), {"name": "gpu1", "utilization": 0.37})
        self.assertEqual(self.latest("links", "gpu1-pcie"), {})
        self.assertEqual(
            self.agent.log.read_text().count("gpu1: nvmlDeviceGetPcieThroughput: Not Supported"), 1
        )

    def test_a_call_that_hangs_stops_nothing_else(self):
        self.faults.write_text("nvmlDeviceGetUtilizationRates 0 -1")
        self.start(nvml=FAKE_NVML)
        self.logged("gpu0: nvmlDeviceGetUtilizationRates has hung")
        eventually(lambda: self.latest("cards", "gpu0") == {"name": "gpu0", "utilization": 1})
        self.agent.events.clear()
        eventually(lambda: self.latest("links", "gpu1-pcie"))
        self.do(self.place())

    def test_a_lost_gpu_is_unhealthy_until_it_answers(self):
        self.faults.write_text("nvmlDeviceGetUtilizationRates 1 15")
        self.start(nvml=FAKE_NVML)
        eventually(lambda: self.latest("cards", "gpu1").get("healthy") is False)
        self.faults.write_text("")
        back = {"name": "gpu1", "utilization": 0.37, "healthy": True}
        eventually(lambda: any(back in one.get("cards", []) for one in self.agent.said("sample")))

    def test_a_driver_that_fails_or_hangs_at_a_restart_takes_no_gpu_from_the_node(self):
        self.start(nvml=FAKE_NVML)
        before = self.gpus()
        for result, words in ((9, "nvmlInit_v2: Driver Not Loaded"), (-1, "nvmlInit_v2 has hung")):
            self.agent.stop()
            self.agent.events.clear()
            self.faults.write_text(f"nvmlInit_v2 -1 {result}")
            self.agent.start()
            self.logged(words)
            self.assertEqual((len(before), self.gpus()), (2, before))
