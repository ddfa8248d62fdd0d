"""The example of a solver on the public core: its closed form, its bits, and its restarts."""

import math
import os
import re
import unittest

from support.command import BUILD, CommandTest, launch

HEAT = BUILD / "bin/heat"
DEVICES = int(os.environ.get("PARTITA_DEVICES", 0))
LAYOUTS = [(ranks, threads, 0) for ranks in (1, 2, 3, 5) for threads in (1, 3)]
if DEVICES:
    LAYOUTS = [(1, 1, 0), (1, 1, DEVICES), (2, 1, 1), (3, 1, min(2, DEVICES))]


def closed_form(side, steps):
    """The start is an eigenvector of the step: its sum, and that of its squares."""
    half_angle = math.pi / (side + 1) / 2
    decay = (1 - 12 * 0.125 * math.sin(half_angle) ** 2) ** steps
    return decay / math.tan(half_angle) ** 3, decay**2 * ((side + 1) / 2) ** 3


class Heat(CommandTest):
    def heat(self, *arguments, layout=LAYOUTS[-1], status=0):
        ranks, threads, devices = layout
        done = launch(HEAT, *arguments, "-t", threads, "-d", devices, ranks=ranks, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr


class ClosedForm(Heat):
    def test_the_slowest_wave_decays_at_its_rate(self):
        for side, steps in (1, 3), (2, 5), (17, 0), (23, 60):
            found = re.findall(r"(?:heat|squares) ([^,\s]+)", self.heat("-n", side, "-s", steps))
            for ours, expected in zip(found, closed_form(side, steps), strict=True):
                self.assertAlmostEqual(float(ours) / expected, 1, delta=1e-13)


class SameBits(Heat):
    def test_any_layout(self):
        for side in 3, 19:
            outputs = {self.heat("-n", side, "-s", 25, layout=layout) for layout in LAYOUTS}
            self.assertEqual(len(outputs), 1, outputs)


class Restart(Heat):
    def test_a_stop_after_each_step_on_another_layout(self):
        problem, restart = ["-n", 11, "-s", 9], []
        for layout in LAYOUTS[-3:]:
            self.heat(*problem, "-c", "a.h5", "-m", 1e-9, *restart, layout=layout, status=3)
            restart = ["-r", "a.h5"]
        self.assertEqual(self.heat("-n", 11, "-s", 0, *restart), self.heat("-n", 11, "-s", 3))
        self.assertEqual(self.heat(*problem, *restart), self.heat(*problem))
        self.assertIn("another input", self.heat("-n", 12, *restart, status=2))


if __name__ == "__main__":
    unittest.main()
