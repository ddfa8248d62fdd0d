"""The tests notice a slightly wrong kernel in each solver."""

import os
import shutil
import unittest
from pathlib import Path

from support.command import REFERENCE, CommandTest, launch, skip_without_reference

ROOT = Path(__file__).resolve().parents[2]
# The file, what in it is multiplied by 1.0001, and the test that must fail.
FAULTS = [
    ("cg/engine/host_kernels.c", "pt_splat(-arguments->alpha)", "cg_kernels.r1t1d0"),
    ("md/pairs/sweep.h", "stage->forces[lane]", "md_forces.r1t1d0"),
    ("neuro/hines/kernels.h", "s.up[i] * inverse", "neuro_forest.r1t1d0"),
    ("qmc/engine/pairs.h", "mad(a.y, b.y, a.x * b.x)", "qmc_jastrow.r1t1d0"),
]


class BrokenKernels(CommandTest):
    def ctest(self, name):
        return launch("ctest", "--preset", "release", "-R", f"^{name}$", cwd=self.folder).stdout

    def test_each_fails_a_test(self):
        unwanted = shutil.ignore_patterns("build", ".git")
        shutil.copytree(ROOT, self.folder, ignore=unwanted, dirs_exist_ok=True)
        for name, value, _ in FAULTS:
            path = self.folder / "src" / name
            self.assertEqual(path.read_text().count(value), 1, name)
            path.write_text(path.read_text().replace(value, f"1.0001F * {value}"))
        for step in (
            ["--preset", "release", f"-DPARTITA_REFERENCE_DIR={REFERENCE}"],
            ["--build", "--preset", "release", "--parallel", os.cpu_count()],
        ):
            done = launch("cmake", *step, cwd=self.folder, timeout=900)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("100% tests passed", self.ctest("core.r1t1d0"))
        for *_, test in FAULTS:
            with self.subTest(test):
                self.assertIn(f"{test} (Failed)", self.ctest(test))


if __name__ == "__main__":
    skip_without_reference()
    unittest.main()
