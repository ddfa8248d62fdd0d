"""Every line of the reference table cg/expected.tsv."""

import csv
import unittest

from support import matrices
from support.command import REFERENCE, CommandTest, skip_without_reference

FOLDER = REFERENCE / "cg"

# What the message must say, by the last file that the line names.
CAUSES = {
    "nos7.mtx": ["stagnates"],
    "494_bus.mtx": ["iteration limit of 50", "e-03"],
    "six_both_triangles.mtx": ["both (2,1) and (1,2)"],
    "six_truncated.mtx": ["six_truncated.mtx:11:", "9 of 13 entries"],
    "six_zero_based.mtx": ["six_zero_based.mtx:3:", "index 0", "start at 1"],
    "eye3_complex.mtx": ["eye3_complex.mtx:1:", "complex"],
    "coordinate_skew_symmetric_row.mtx": ["skew-symmetric"],
    "row_3by4.mtx": ["row_3by4.mtx:3:", "not square"],
    "nist_ex1.mtx": ["not symmetric"],
    "nonsymmetric.mtx": ["not symmetric", "(4,5) is -2", "(5,4) is -3"],
    "indefinite.mtx": ["not positive definite"],
    "zero_diagonal.mtx": ["row 4", "diagonal"],
    "nan.mtx": ["nan.mtx:9:", "not finite"],
    "rhs_inconsistent.mtx": ["solution"],
    "six_rhs.mtx": ["six_rhs.mtx:2:", "6 rows", "12"],
}


class Expected(CommandTest):
    def check_solution(self, line, options, summary):
        rtol = float(options[1]) if "--rtol" in options else 1e-8
        x = matrices.read_vector(self.solution)
        self.assertLessEqual(summary["relative_residual"], rtol)
        if line["file"].startswith("matrices/"):
            matrix = matrices.read_market(FOLDER / line["file"])
            residual = matrices.relative_residual(matrix, matrices.row_sums(matrix), x)
            self.assertLessEqual(residual, rtol)
            self.assertAlmostEqual(summary["relative_residual"], residual, delta=1e-9 * residual)
        elif "neumann" not in line["file"]:
            known = {"format/six_rhs.mtx": range(1, 7), "failures/rhs_zero.mtx": [0] * 6}
            expected = known[options[1]] if options else [1] * len(x)
            for value, wanted in zip(x, expected, strict=True):
                self.assertAlmostEqual(value, wanted, delta=1e-6 * wanted)

    def check(self, line):
        options = line["options"].split() if line["options"] != "-" else []
        run = self.cg(line["file"], *options, cwd=FOLDER)
        self.assertIn(str(run.status), line["exit"].split(" or "), run.errors)
        if run.status != 0:
            named = options[1] if "--rhs" in options else line["file"]
            self.assert_fails(run, run.status, *CAUSES[named.split("/")[1]])
            self.assertNotEqual(run.summary["status"], "ok")
            self.assertFalse(self.solution.exists())
        if run.status == 2:
            return
        self.assertEqual(run.summary["rows"], int(line["rows"]))
        self.assertEqual(run.summary["nonzeros"], int(line["nonzeros"]))
        self.assertLess(run.summary["iterations"], 5000)
        if line["iterations"] != "-":
            difference = abs(run.summary["iterations"] - int(line["iterations"]))
            self.assertLessEqual(difference, int(line["tolerance"]))
        if run.status == 0:
            self.check_solution(line, options, run.summary)

    def test_every_line(self):
        with open(FOLDER / "expected.tsv", encoding="utf-8") as table:
            lines = list(csv.DictReader(table, delimiter="\t"))
        self.assertGreater(len(lines), 40)
        for line in lines:
            with self.subTest(file=line["file"], options=line["options"]):
                self.check(line)


if __name__ == "__main__":
    skip_without_reference()
    unittest.main()
