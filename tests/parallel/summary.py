"""What the summaries of all solvers have in common."""

import json
import shutil
import unittest

from support.command import CommandTest
from support.qmc import EXAMPLES


class Summary(CommandTest):
    def run_in(self, example, command):
        shutil.copytree(EXAMPLES.parent / example, self.folder, dirs_exist_ok=True)
        return self.partita(*command.split(), cwd=self.folder, ranks=2)

    def test_it_replaces_no_input(self):
        for solver, arguments, name in [
            ("md", "in.polymer -var copies 1 -var steps 1", "polymer.data"),
            ("neuro", "config.json --tstop 1", "fit.json"),
            ("qmc", "dimer.xml --check", "X.xml"),
        ]:
            run = self.run_in(solver, f"{solver} {arguments} --json {name}")
            self.assert_fails(run, 2, name, "overwrite")
            original = EXAMPLES.parent / solver / name
            self.assertEqual((self.folder / name).read_bytes(), original.read_bytes())

    def test_it_replaces_no_result(self):
        (self.folder / "output").mkdir()
        for _ in "new", "old":
            run = self.run_in("neuro", "neuro ring:4 --tstop 1 --json output/spikes.h5")
            self.assert_fails(run, 2, "spikes.h5", "overwrite")
        self.assertIn(b"HDF", (self.folder / "output/spikes.h5").read_bytes()[:8])

    def test_a_run_that_never_began_has_no_digest(self):
        for solver in "cg", "md", "neuro", "qmc":
            for more in [], ["--restart", "absent.h5"]:
                self.partita(solver, "absent", "--json", "a.json", *more, cwd=self.folder)
                summary = json.loads((self.folder / "a.json").read_text())
                self.assertEqual((summary["solver"], summary["status"]), (solver, "input"))
                self.assertIsNone(summary["digest"])
                self.assertRegex(summary["version"], r"^\d+\.\d+")


if __name__ == "__main__":
    unittest.main()
