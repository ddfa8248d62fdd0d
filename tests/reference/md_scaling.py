"""Peak memory on a hundred thousand atoms and on a million. Times are the benchmark's job."""

import json
import os
import subprocess
import unittest

from support.command import PARTITA
from support.lammps import MOLECULES, ScriptTest, chains, crystal, join, made_up_metal


def cube(cells):
    return f"0 {cells} 0 {cells} 0 {cells}"


class Memory(ScriptTest):
    def bytes_per_atom(self, system, files=None):
        script = join(system, "neigh_modify every 5 check no\nfix move all nve\nrun 10")
        folder = self.stage(script, files)
        options = ["--threads", "1", "--devices", "0", "--quiet", "--json", "summary.json"]
        command = [PARTITA, "md", "-in", "in.test", *options]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0)
        return 1024 * usage.ru_maxrss / json.loads((folder / "summary.json").read_text())["atoms"]

    def test_lennard_jones(self):
        small, large = (self.bytes_per_atom(crystal(cube(cells))) for cells in (30, 65))
        self.assertLess(max(small, large), 1000)
        self.assertLess(large, 4 / 3 * small)

    def test_a_metal(self):
        small, large = (self.bytes_per_atom(*made_up_metal(cube(cells))) for cells in (30, 65))
        self.assertLess(large, 4 / 3 * small)

    def test_molecules(self):
        small, large = (
            self.bytes_per_atom(f"{MOLECULES}replicate {copies}", {"chains.data": chains()})
            for copies in ("8 8 8", "16 16 20")
        )
        self.assertLess(large, 4 / 3 * small)


if __name__ == "__main__":
    unittest.main()
