"""Peak memory on 512 cells and on ten times as many. Times are the benchmark's job."""

import json
import os
import subprocess
import unittest

from support.command import PARTITA
from support.neuro import NeuroTest, shared
from support.sonata import longer_ring


class Memory(NeuroTest):
    def run_ring(self, copies):
        """Returns bytes per compartment, and spikes per copy."""
        config = longer_ring.write(shared("ring/active.json"), copies, self.new_folder())
        summary = config.with_name("summary.json")
        options = ["--tstop", "5", "--threads", "1", "--devices", "0", "--quiet", "--json", summary]
        with subprocess.Popen([PARTITA, "neuro", config, *options]) as child:
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0)
        counts = json.loads(summary.read_text())
        self.assertEqual(counts["compartments"], 46000 * copies)
        return 1024 * usage.ru_maxrss / counts["compartments"], counts["spikes"] / copies

    def test_a_ring_of_ten_times_the_cells(self):
        (small, few), (large, many) = self.run_ring(4), self.run_ring(40)
        self.assertGreater(few, 0)
        self.assertEqual(many, few)
        self.assertLess(large, 4 / 3 * small)


if __name__ == "__main__":
    unittest.main()
