"""Peak memory on a million rows and more. Times are the benchmark's job."""

import os
import subprocess
import unittest

from support.command import BUILD, PARTITA, CommandTest, launch


class Memory(CommandTest):
    def peak_over_csr(self, side):
        path = self.folder / "diffusion.mtx"
        launch(BUILD / "bin" / "matrix_tool", "diffusion", side, path).check_returncode()
        options = ["--fixed-iterations", "5", "--devices", "0", "--quiet"]
        with subprocess.Popen([PARTITA, "cg", path, *options]) as child:
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0)
        rows = side**3
        return 1024 * usage.ru_maxrss / (12 * (7 * rows - 6 * side**2) + 4 * rows)

    def test_peak_stays_under_four_times_the_matrix(self):
        small, large = self.peak_over_csr(100), self.peak_over_csr(216)
        self.assertLess(small, 4)
        self.assertLess(large, 1.5 * small)


if __name__ == "__main__":
    unittest.main()
