"""Each solver keeps its digest over TCP, on four imitated hosts with uneven numbers of ranks."""

import json
import shutil
import sys
import tempfile
import unittest

from support.command import PARTITA, REFERENCE, SKIPPED, CommandTest, launch
from support.qmc import EXAMPLES, section, with_sections

MULTIHOST = REFERENCE / "toolchain/multihost"
HOSTS = ["--host", "node1:1,node2:3,node3:1,node4:2", "--map-by", "slot", "-n", 7]


def across_hosts(*command, **options):
    return launch("bash", MULTIHOST, 4, "--", *HOSTS, *command, ranks=1, **options)


class AcrossHosts(CommandTest):
    def test_the_hosts_are_uneven(self):
        names = across_hosts("hostname").stdout.split()
        self.assertEqual([names.count(f"node{k}") for k in range(1, 5)], [1, 3, 1, 2])

    def test_digests(self):
        summary = self.folder / "summary.json"
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)
        vmc = section(total_walkers=40, warmupsteps=10, steps=5, timestep=0.5)
        dmc = section("dmc", steps=20, timestep=0.1, nonlocalmoves="v1")
        for name, sections in (
            ("dimer.xml", [vmc, section("linear", steps=9), dmc]),
            ("crystal.xml", [vmc, dmc]),
        ):
            self.write(with_sections((EXAMPLES / name).read_text(), *sections), name)
        for arguments in (
            ["cg", "poisson7:30", "-o", "x.mtx"],
            ["cg", "poisson27:30", "--pc", "amg", "--method", "pipelined", "--block-rows", 32],
            ["md", EXAMPLES.parent / "md/in.melt", "-var", "steps", 60],
            ["neuro", EXAMPLES.parent / "neuro/config.json", "--output-dir", "out", "--tstop", 30],
            ["qmc", "dimer.xml"],
            ["qmc", "crystal.xml"],
        ):
            with self.subTest(arguments):
                command = [PARTITA, *arguments, "--threads", 1, "--json", summary]
                results = []
                for start in launch, across_hosts:
                    done = start(*command, cwd=self.folder)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    results.append(json.loads(summary.read_text()))
                self.assertEqual([each["ranks"] for each in results], [1, 7])
                self.assertEqual(results[0]["digest"], results[1]["digest"])


if __name__ == "__main__":
    # In a chroot, the hosts would see another root, and so not this folder.
    with tempfile.TemporaryDirectory() as probe:
        if not MULTIHOST.exists() or across_hosts("true", cwd=probe).returncode == 125:
            print(f"skipped: {MULTIHOST} is missing, or cannot make its hosts here")
            sys.exit(SKIPPED)
    unittest.main()
