"""The examples in apps/examples do what their comments say, and what lmp does."""

import shutil
import statistics
import unittest
from pathlib import Path

from support.command import BUILD, launch
from support.lammps import POTENTIALS, ScriptTest, variable_flags, with_all_digits

FOLDER = Path(__file__).resolve().parents[2] / "apps" / "examples" / "md"
FILES = {path.name: path for path in FOLDER.iterdir()}


class Examples(ScriptTest):
    def table(self, name, **variables):
        script = FILES[name].read_text()
        return self.simulate(script, *variable_flags(variables), files=FILES).tables[0]

    def test_the_program_prints_the_same_on_any_ranks(self):
        alone, spread = (launch(BUILD / "bin" / "example_md", ranks=ranks) for ranks in (1, 3))
        self.assertEqual((alone.returncode, spread.returncode), (0, 0), spread.stderr)
        self.assertIn("digest", alone.stdout)
        self.assertEqual(alone.stdout, spread.stdout)

    def test_the_crystal_melts_at_constant_energy(self):
        table = self.table("in.melt", cells=5)
        self.assertLess(max(table["TotEng"]) - min(table["TotEng"]), 0.002)
        self.assertGreater(table["c_travel[4]"][-1], 1)

    def test_the_chains_bend_at_the_baths_temperature(self):
        table = self.table("in.polymer", copies=2)
        self.assertAlmostEqual(table.later_mean("Temp"), 1, delta=0.05)
        self.assertGreater(table["E_angle"][-1], 0.1)

    def test_the_metal_expands(self):
        table = self.table("in.metal", cells=4)
        self.assertAlmostEqual(table["Temp"][-1], 900, delta=150)
        self.assertTrue(3.63 < table["v_spacing"][-1] < 3.68, table["v_spacing"])

    @unittest.skipUnless(POTENTIALS.is_dir(), "LAMMPS's potentials are missing")
    def test_copper_has_its_stiffness(self):
        """Young's modulus along [100] is 67 GPa at 300 K, from C11 = 168 and C12 = 121 GPa."""
        flags = variable_flags({"cells": 4, "strain": 0.02})
        rows = self.simulate(FILES["in.tension"].read_text(), *flags).read("tension.txt")
        strains, stresses, _ = zip(
            *(map(float, row.split()) for row in rows.splitlines()[1:]), strict=True
        )
        self.assertAlmostEqual(statistics.linear_regression(strains, stresses).slope, 67, delta=15)

    @unittest.skipUnless(shutil.which("lmp"), "lmp is missing")
    def test_lmp_agrees_until_there_is_noise(self):
        for name, steps in [("in.melt", 100), ("in.metal", 100), ("in.polymer", 0)]:
            script = with_all_digits(FILES[name].read_text())
            flags = variable_flags({"cells": 4, "steps": steps})
            with self.subTest(name):
                ours, theirs = (run(script, *flags, files=FILES) for run in (self.md, self.lmp))
                self.assert_same_tables(ours.tables, theirs.tables)


if __name__ == "__main__":
    unittest.main()
