"""Each spelling of a matrix or vector gives the same one, and each fault is named and placed."""

import gzip
import random
import struct
import unittest

from support import matrices
from support.command import RANKS, CommandTest

ROWS = 120
MATRIX = matrices.irregular(ROWS, dense=1)
LINES = matrices.market_lines(MATRIX, "symmetric")
ENTRIES = len(LINES) - 2
RHS = [float(row % 7 - 2) for row in range(ROWS)]


def with_lines(replaced):
    return "".join(replaced.get(number, line) + "\n" for number, line in enumerate(LINES, 1))


def array(symmetry):
    places = [(i, j) for j in range(ROWS) for i in range(j if symmetry == "symmetric" else 0, ROWS)]
    values = "".join(f"{MATRIX.get(place, 0)!r}\n" for place in places)
    return f"%%MatrixMarket matrix array real {symmetry}\n{ROWS} {ROWS}\n{values}"


def in_pieces():
    """Each value v as v, 1e30 and -1e30, in any order: only an exact sum gives v back."""
    lines = [
        f"{i + 1} {j + 1} {v!r}" for (i, j), value in MATRIX.items() for v in (value, 1e30, -1e30)
    ]
    random.Random(1).shuffle(lines)
    return "\n".join(
        ["%%MatrixMarket matrix coordinate real general", f"{ROWS} {ROWS} {len(lines)}", *lines]
    )


def either_triangle():
    words = [line.split() for line in LINES[2:]]
    flipped = [f"{j} {i} {v}" if k % 2 else f"{i} {j} {v}" for k, (i, j, v) in enumerate(words)]
    return "\n".join(LINES[:2] + flipped)


def with_right_hand_side():
    lines = matrices.harwell_boeing(MATRIX).splitlines()
    lines[1] = lines[1][:-1] + "1"
    return "\n".join([*lines[:4], "F             1             0", *lines[4:], " 1.0"])


class Spellings(CommandTest):
    def test_matrices(self):
        rhs = self.write(matrices.market_vector(RHS), "b.mtx")
        clean = self.solve(self.write(matrices.market(MATRIX)), "--rhs", rhs).summary
        x = matrices.read_vector(self.solution)
        self.assertLessEqual(matrices.relative_residual(MATRIX, RHS, x), 1e-8)
        boeing = matrices.harwell_boeing
        spellings = {
            "symmetric": with_lines({}),
            "either triangle": either_triangle(),
            "repeats": in_pieces(),
            "array": array("general"),
            "symmetric array": array("symmetric"),
            "from Windows": "\ufeff" + with_lines({}).replace("\n", " \r\n\r\n").replace(" ", "\t"),
            "long comments": with_lines(
                {2: f"%{'é' * 200000}\n{LINES[1]}", 200: f"% a\n{LINES[199]}"}
            ),
            "gzip": gzip.compress(with_lines({}).encode()),
            "PETSc": matrices.petsc(MATRIX) + b"another object",
            "PETSc, 64-bit, gzip": gzip.compress(matrices.petsc(MATRIX, "q")),
            "PETSc, after a vector": matrices.petsc_vector(RHS) + matrices.petsc(MATRIX),
            "gaps in the format": boeing(MATRIX, form="(3(1X,1PE24.16))").rstrip(),
            "RSA": boeing(MATRIX).replace("\n", "\r\n"),
            "RUA, gzip": gzip.compress(boeing(MATRIX, "RUA").encode()),
            "touching values": boeing(
                MATRIX, "rsa", "(1P,3D23.16)", lambda v: f"{v:23.16E}".replace("E", "D")
            ),
            "narrow fields, as SciPy writes": boeing(MATRIX, "RUA", spell="{:24.16E}".format),
            "exponents without E": boeing(MATRIX, spell=lambda v: f"{v:26.16E}".replace("E", "")),
            "a right-hand side": with_right_hand_side(),
        }
        for name, content in spellings.items():
            with self.subTest(name):
                summary = self.solve(self.write(content, "no-suffix"), "--rhs", rhs).summary
                self.assertEqual(
                    (summary["nonzeros"], summary["digest"]), (len(MATRIX), clean["digest"])
                )

    def test_vectors(self):
        identity = {(row, row): 1.0 for row in range(ROWS)}
        sparse = [f"{row + 1} 1 {value}" for row, value in enumerate(RHS) if value]
        spellings = {
            "array": matrices.market_vector(RHS),
            "coordinate": "\n".join(
                [
                    "%%MatrixMarket matrix coordinate real general",
                    f"{ROWS} 1 {len(sparse)}",
                    *sparse,
                ]
            ),
            "PETSc, gzip": gzip.compress(matrices.petsc_vector(RHS, "q")),
            "PETSc, after its matrix": matrices.petsc(MATRIX) + matrices.petsc_vector(RHS),
        }
        for name, content in spellings.items():
            with self.subTest(name):
                self.solve(self.write(matrices.market(identity)), "--rhs", self.write(content, "b"))
                self.assertEqual(matrices.read_vector(self.solution), RHS)

    def test_fortran_scale_factor_and_implied_point(self):
        text = matrices.harwell_boeing(
            {(0, 0): "40.0", (1, 1): "2000"}, "RSA", "(1P,3F8.2)", "{:>8}".format
        )
        self.solve(self.write(text), "--rhs", self.write(matrices.market_vector([1, 1]), "b"))
        self.assertEqual(matrices.read_vector(self.solution), [0.25, 0.5])

    def test_a_pipe(self):
        self.assertEqual(
            self.solve("/dev/stdin", input=with_lines({})).summary["nonzeros"], len(MATRIX)
        )

    def test_grids_have_their_stencils(self):
        for points, reach in [(7, 1), (27, 3)]:
            cells = [(k % 4, k // 4 % 4, k // 16) for k in range(64)]
            gaps = {
                (i, j): [abs(u - v) for u, v in zip(a, b, strict=True)]
                for i, a in enumerate(cells)
                for j, b in enumerate(cells)
            }
            grid = {
                p: -1 if any(g) else points - 1
                for p, g in gaps.items()
                if max(g) <= 1 and sum(g) <= reach
            }
            run = self.solve(
                f"poisson{points}:4", "--rhs", self.write(matrices.market_vector(RHS[:64]))
            )
            self.assertEqual(run.summary["nonzeros"], len(grid))
            self.assertLessEqual(
                matrices.relative_residual(grid, RHS[:64], matrices.read_vector(self.solution)),
                1e-8,
            )


class Faults(CommandTest):
    def check(self, cases):
        for content, *phrases in cases:
            with self.subTest(phrases[-1]):
                run = self.cg(self.write(content))
                self.assert_fails(run, 2, *phrases)
                self.assertEqual(run.summary["status"], "input")
                self.assertFalse(self.solution.exists())

    def test_matrix_market(self):
        last = len(LINES)
        self.check(
            [
                ("", "a.mtx:1:", "empty"),
                ("1 1 4.0\n", "a.mtx:1:", "format is not known"),
                (with_lines({}).encode("utf-16"), "UTF-16"),
                (with_lines({}).replace("\n", "\r"), "a.mtx:1:", "CR alone"),
                (
                    with_lines({1: "%%MatrixMarket matrix coordinate real hermitian"}),
                    ":1:",
                    "hermitian",
                ),
                (with_lines({1: "%%MatrixMarket matrix array pattern general"}), ":1:", "pattern"),
                (LINES[0], "ends before its sizes"),
                (with_lines({2: "120 120"}), ":2:", "sizes"),
                (with_lines({2: "0 0 0"}), ":2:", "no rows"),
                (with_lines({2: f"{10**12} {10**12} {ENTRIES}"}), ":2:", "cannot fill"),
                (with_lines({2: f"120 120 {10**15}"}), f":{last}:", f"after {ENTRIES} of {10**15}"),
                (with_lines({2: "120 120 300"}), ":303:", "more than the 300"),
                (with_lines({150: "5 4 1,5", last: "x"}), ":150:", "'1,5'", "decimal point"),
                (with_lines({400: "121 4 1"}), ":400:", "row index 121", "120"),
                (with_lines({last: "5 4"}), f":{last}:", "no value"),
                (with_lines({last - 1: "5 4 1 0"}), f":{last - 1}:", "unexpected '0'"),
                (with_lines({333: "5 4 -1e999"}), ":333:", "not finite"),
                (with_lines({333: "5 4 1\0"}), ":333:", "cannot read"),
                (array("symmetric")[:-4000], "ends after", f"of {ROWS * (ROWS + 1) // 2}"),
                (gzip.compress(with_lines({}).encode())[:-20], "gzip data is cut short"),
                (gzip.compress(with_lines({}).encode())[:-8] + bytes(8), "gzip data is damaged"),
            ]
        )

    def test_a_fault_deep_in_a_large_file_keeps_its_line_on_any_threads(self):
        lines = matrices.market_lines(matrices.grid(200, 1.0))
        lines[150000] = lines[180000] = "1 1 x"
        path = self.write("\n".join(lines))
        for threads in [1, 3]:
            self.assert_fails(self.cg(path, "--threads", threads), 2, "a.mtx:150001:", "'x'")

    def test_what_cg_cannot_solve(self):
        beside = MATRIX[100, 60] * (1 + 1e-9)
        both = with_lines({2: f"120 120 {ENTRIES + 1}"}) + "61 101 1\n"
        self.check(
            [
                (both, ":1:", "both (101,61) and (61,101)"),
                (
                    matrices.market({**MATRIX, (100, 60): beside}),
                    "not symmetric",
                    "(61,101)",
                    "(101,61)",
                ),
                (matrices.market(matrices.lower(MATRIX)), "not symmetric", "is 0"),
                (
                    matrices.market({**MATRIX, (70, 70): 0.0, (110, 110): -1.0}),
                    "row 71",
                    "diagonal entry 0",
                ),
                (matrices.market({**MATRIX, (110, 110): -1.0}), "row 111", "diagonal entry -1"),
            ]
        )

    def test_rounding_passes_as_symmetric(self):
        rounded = {**MATRIX, (100, 60): MATRIX[100, 60] * (1 + 1e-13)}
        self.assertEqual(self.solve(self.write(matrices.market(rounded))).summary["status"], "ok")

    def test_petsc_binary(self):
        whole = matrices.petsc(MATRIX)
        columns_at = 16 + 4 * ROWS

        def with_integer(at, value):
            return whole[:at] + struct.pack(">i", value) + whole[at + 4 :]

        self.check(
            [
                (whole[:10], "within a header"),
                (whole[:100], f"after 21 of {ROWS} row lengths"),
                (whole[:-800], f"after {len(MATRIX) - 100} of {len(MATRIX)} values"),
                (with_integer(12, -1), "dense"),
                (with_integer(12, 5000), "declares 5000"),
                (with_integer(columns_at - 4, -3), "row 120 declares -3"),
                (with_integer(columns_at, ROWS), "column index 120"),
                (matrices.petsc({**MATRIX, (99, 99): float("nan")}), "(100,100) is not finite"),
                (matrices.petsc_vector(RHS), "holds no matrix"),
            ]
        )

    def test_harwell_boeing(self):
        whole = matrices.harwell_boeing(MATRIX)
        lines = whole.splitlines()
        self.check(
            [
                (whole[:-5], f":{len(lines)}:", "cut short"),
                (whole.replace("RSA", "CSA"), ":3:", "complex"),
                (whole.replace("RSA", "RSE"), ":3:", "elemental"),
                (whole.replace("(3E25.16)", "(3Q25.16)"), ":4:", "(3Q25.16)"),
                ("\n".join(lines[:3]), ":4:", "column pointers"),
                ("\n".join(lines[:-5]), f":{len(lines) - 5}:", f"of {ENTRIES} values"),
                (whole.replace("\n    1", "\n    0", 1), ":5:", "column pointer 1 is 0"),
                (whole.replace(lines[12], "999" + lines[12][3:]), ":13:", "row index 999"),
                (
                    whole.replace(lines[-2][:25], f"{'NaN':>25}"),
                    f":{len(lines) - 1}:",
                    "not finite",
                ),
            ]
        )

    def test_vectors(self):
        matrix = self.write(with_lines({}))
        cases = [
            ("--rhs", matrices.market_vector(RHS[1:]), "b:2:", "119 rows", "120"),
            ("--guess", matrices.petsc_vector([*RHS, 1]), "121 rows"),
            ("--rhs", matrices.market_vector([*RHS[1:], float("inf")]), "b:122:", "not finite"),
            (
                "--rhs",
                with_lines({1: "%%MatrixMarket matrix coordinate real general"}),
                "120 columns",
            ),
            ("--rhs", matrices.petsc(MATRIX), "no vector"),
        ]
        for option, content, *phrases in cases:
            with self.subTest(phrases[-1]):
                self.assert_fails(self.cg(matrix, option, self.write(content, "b")), 2, *phrases)

    def test_names(self):
        self.assert_fails(self.cg(self.folder / "absent"), 2, "absent", "No such file")
        self.assert_fails(self.cg(self.folder), 2, "folder")
        self.assert_fails(self.cg("poisson7:0"), 2, "poisson7:0")
        self.assert_fails(self.cg("poisson27:9000"), 2, "more ranks")
        if RANKS > 1:
            self.assert_fails(
                self.cg("/dev/stdin", input=matrices.harwell_boeing(MATRIX)), 2, "pipe"
            )


if __name__ == "__main__":
    unittest.main()
