"""The .deb, unpacked outside the checkout. It holds all that `meson install` installs."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import yaml

import rig
from spec import ROOT


def output(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done
    return done.stdout + done.stderr


class Package(rig.Case):
    @classmethod
    def setUpClass(cls):
        cls.tree = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.tree)
        cls.deb = output(ROOT / "scripts/package", cls.tree).splitlines()[0]
        output("dpkg-deb", "--extract", cls.deb, cls.tree)
        cls.enterClassContext(mock.patch.object(rig, "PROGRAM", cls.tree / "usr/bin/weir"))

    def test_its_program_serves_and_takes_its_examples(self):
        settings = yaml.safe_load((self.tree / "etc/weir/weir.yaml").read_text())
        rig.command("check-config", self.tree / "etc/weir/weir.yaml")
        self.assertEqual(settings["http"], {"listen": "127.0.0.1:8080"})
        weir = self.start().ready()
        self.assertIn("Chart.js", weir.get("/static/chart.min.js"))
        self.assertIn(
            "NO_NODES", weir.command("submit", self.tree / "usr/share/weir/examples/job.yaml")
        )

    def test_the_schemas_compile(self):
        schemas = self.tree / "usr/share/weir/schemas"
        output("protoc", f"-I{schemas}", f"--python_out={self.folder}", *schemas.glob("weir/v1/*"))
        self.assertTrue((self.folder / "weir/v1/events_pb2.py").exists())
        self.assertTrue((schemas / "openapi.yaml").exists())

    def test_the_manual_page_has_every_command(self):
        source = output("zcat", self.tree / "usr/share/man/man1/weir.1.gz")
        self.assertEqual(output("groff", "-man", "-Tutf8", "-ww", "-z", input=source), "")
        page = output("groff", "-man", "-Tascii", "-P-cbou", input=source)
        for name in rig.command("__complete", "").split():
            self.assertIn(f"\n   weir {name}\n", page)

    def test_it_depends_on_its_libraries(self):
        depends = output("dpkg-deb", "--field", self.deb, "Depends")
        for library in ("librdkafka1", "libcaf-core", "libssl3", "libprometheus-cpp-core"):
            self.assertIn(library, depends)

    def test_systemd_finds_the_unit_hardened(self):
        unit = self.tree / "lib/systemd/system/weir.service"
        # The threshold is in tenths of its scale from 0 to 10.
        output("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)

    def test_the_settings_in_the_compose_file_are_sound(self):
        compose = yaml.safe_load((ROOT / "compose.yaml").read_text())
        (self.folder / "weir.yaml").write_text(compose["configs"]["weir"]["content"])
        rig.command("check-config", self.folder / "weir.yaml")

    def test_the_agent_has_a_package_of_its_own(self):
        deb = output(ROOT / "scripts/package", "--agent", self.folder).splitlines()[0]
        tree = self.folder / "tree"
        output("dpkg-deb", "--extract", deb, tree)
        files = [one.relative_to(tree) for one in tree.rglob("*") if one.is_file()]
        self.assertEqual([one for one in files if (self.tree / one).exists()], [])
        agent = tree / "usr/bin/weir-agent"
        output(agent, "--check", "--config", tree / "etc/weir-agent/agent.yaml")
        self.assertTrue((tree / "usr/lib/weir-agent/process.py").stat().st_mode & 1)
        depends = output("dpkg-deb", "--field", deb, "Depends")
        self.assertIn("libnl-route", depends)
        self.assertNotIn("libcaf", depends)
        unit = tree / "lib/systemd/system/weir-agent.service"
        unit.write_text(unit.read_text().replace("=weir-agent --", f"={agent} --"))
        self.assertEqual(output("systemd-analyze", "verify", "--man=no", unit), "")
