"""A disk that fills at any point gives one error that names a file, and spoils no checkpoint."""

import os
import shutil
import subprocess
import sys
import unittest

from support.command import SKIPPED
from support.restarts import STOPPED, RestartTest, datasets_of
from support.sonata import Circuit

PAGE = 4096
ALONE = ["unshare", "--map-root-user", "--mount"]


class FullDisk(RestartTest):
    def setUp(self):
        super().setUp()
        self.folder = self.folder / "disk"
        self.folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "none", self.folder], check=True)
        self.addCleanup(subprocess.run, ["umount", self.folder], check=True)

    def leave(self, pages):
        used = shutil.disk_usage(self.folder).used
        size = f"remount,size={max(used + pages * PAGE, PAGE)}"
        subprocess.run(["mount", "-o", size, self.folder], check=True)

    def fill_ever_later(self, solver, case, *, saves):
        """Gives the kinds of file that were named."""
        self.SOLVER, named, pages = solver, set(), 0
        self.leave(10**5)
        expected = self.outcome(self.go(*self.fresh(case)))
        while True:
            self.leave(10**5)
            arguments, saving = self.fresh(case), []
            if saves:
                self.assertEqual(self.stop_soon(*arguments).status, STOPPED)
                saving = ["--restart", self.saved, "--checkpoint", self.saved]
                saving += ["--checkpoint-every", 0]
            (self.folder / "summary.json").unlink(missing_ok=True)
            self.leave(pages)
            run = self.go(*arguments, *saving, ranks=3 if pages % 4 == 1 else 1)
            if run.status == 0:
                self.assert_same(run, expected)
                return named
            self.assert_fails(run, 1, "cannot be written: No space left")
            named.add(run.messages[0].split(": cannot")[0].rsplit(".")[-1])
            self.assertEqual(list(self.folder.rglob("*.part")), [])
            if saves:
                self.leave(10**5)
                self.assert_same(self.go(*arguments, "--restart", self.saved), expected)
            pages += 1 + pages // 8

    def test_outputs(self):
        for solver, case, kinds in [
            ("cg", "jacobi", {"mtx", "json"}),
            ("md", "liquid", {"txt", "xyz", "data", "lammps", "json"}),
            ("neuro", "mixed", {"h5", "json"}),
            ("qmc", "dimer", {"dat", "xml", "h5", "json"}),
        ]:
            with self.subTest(solver):
                self.assertLessEqual(kinds, self.fill_ever_later(solver, case, saves=False))

    def test_a_spike_file_that_outgrows_the_disk(self):
        circuit = Circuit(tstop=400)
        start = circuit.virtual_cell([1.0])
        for cell in [circuit.point_cell(refrac=0.1) for _ in range(40)]:
            for source in start, cell:
                circuit.connect_point(source, cell, 2.0, 0.5)
        config = circuit.write(self.folder)
        for pages in 20, 40, 90:
            shutil.rmtree(self.folder / "output", ignore_errors=True)
            self.leave(pages)
            run = self.partita("neuro", config, ranks=1 + pages // 40)
            self.assert_fails(run, 1, "spikes.h5: cannot be written: No space left")
            self.assertIn("spikes/cells/timestamps", datasets_of(self.folder / "output/spikes.h5"))

    def test_checkpoints(self):
        for solver, case in ("cg", "jacobi"), ("md", "molecules"), ("neuro", "gaps"):
            with self.subTest(solver):
                self.assertIn("h5", self.fill_ever_later(solver, case, saves=True))


if __name__ == "__main__":
    if os.environ.get("PARTITA_HAS_OWN_MOUNTS"):
        unittest.main()
    elif subprocess.run([*ALONE, "mount", "-t", "tmpfs", "none", "/mnt"], check=False).returncode:
        print("skipped: no file system can be mounted here")
        sys.exit(SKIPPED)
    else:
        own = os.environ | {"PARTITA_HAS_OWN_MOUNTS": "1"}
        os.execvpe(ALONE[0], [*ALONE, sys.executable, *sys.argv], own)
