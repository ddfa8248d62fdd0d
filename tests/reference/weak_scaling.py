"""A rank's messages and memory hardly grow from 27 to 64 ranks, as the benchmark counts them."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from support.command import BUILD, REFERENCE, skip_without_reference

BENCH = Path(__file__).resolve().parents[2] / "apps/bench/bench.py"


class WeakScaling(unittest.TestCase):
    def test_each_solver(self):
        options = ["--build", BUILD, "--reference", REFERENCE, "--weak-ranks", "27", "64"]
        command = [
            sys.executable,
            BENCH,
            "weak",
            *options,
            "--launcher",
            os.environ["PARTITA_MPIEXEC"],
        ]
        rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
        self.assertEqual(len(rows), 2 + 2 * 6)
        for few, many in zip(rows[2::2], rows[3::2], strict=True):
            for name, column in {"messages": 2, "global calls": 4, "memory": -1}.items():
                with self.subTest(few[0], counting=name):
                    self.assertLessEqual(float(many[column]), 1.5 * float(few[column]))


if __name__ == "__main__":
    skip_without_reference()
    unittest.main()
