"""The other preconditioners and the pipelined method, through the command."""

import itertools
import math
import random
import re
import unittest

from support import matrices
from support.command import REFERENCE, CommandTest

WAYS = [
    ["--pc", "amg"],
    ["--pc", "chebyshev"],
    ["--method", "pipelined"],
    ["--pc", "amg", "--method", "pipelined"],
]


def truss(length, width):
    """Bars between all neighbouring nodes of a beam, held at one end; and its rigid motions."""
    nodes = list(itertools.product(range(length), range(width), range(width)))
    first = {node: 3 * k for k, node in enumerate(nodes)}
    matrix = {(row, row): 10.0 * (row < 3 * width**2) for row in range(3 * len(nodes))}
    for node, step in itertools.product(nodes, itertools.product((-1, 0, 1), repeat=3)):
        other = tuple(map(sum, zip(node, step, strict=True)))
        if other == node or other not in first:
            continue
        for a, b in itertools.product(range(3), repeat=2):
            stiffness = step[a] * step[b] / math.hypot(*step) ** 3
            own = first[node] + a, first[node] + b
            matrix[own] = matrix.get(own, 0) + stiffness
            matrix[first[node] + a, first[other] + b] = -stiffness
    motions = [
        [(1, 0, 0), (0, 1, 0), (0, 0, 1), (-y, x, 0), (0, -z, y), (z, 0, -x)] for x, y, z in nodes
    ]
    values = [f"{part}\n" for k in range(6) for node in motions for part in node[k]]
    head = f"%%MatrixMarket matrix array real general\n{3 * len(nodes)} 6\n"
    return matrix, head + "".join(values)


def layered(side, weak):
    """Diffusion on a square that is `weak` times slower along one axis."""
    couplings = {(k, k - 1): weak for k in range(side**2) if k % side}
    couplings |= {(k, k - side): 1.0 for k in range(side, side**2)}
    return matrices.from_couplings(side**2, couplings, 1e-6)


class Methods(CommandTest):
    def iterations(self, matrix, *options, b=None):
        """The written x is checked against the matrix, in exact arithmetic."""
        draw = random.Random(1)
        b = b or [draw.uniform(-1, 1) for _ in range(matrices.size(matrix))]
        files = self.write(matrices.market(matrix)), self.write(matrices.market_vector(b), "b.mtx")
        run = self.solve(files[0], "--rhs", files[1], *options)
        x = matrices.read_vector(self.solution)
        self.assertLessEqual(matrices.relative_residual(matrix, b, x), 1e-8)
        return run.summary["iterations"]

    def test_eigenvalues_are_those_of_the_grid(self):
        spread = math.cos(math.pi / 13)
        draw = random.Random(2)
        rhs = self.write(matrices.market_vector([draw.random() for _ in range(12**3)]))
        for options, diagonal in ([], 1), (["--pc", "none"], 6), (["--method", "pipelined"], 1):
            summary = self.solve("poisson7:12", "--rhs", rhs, "--rtol", 1e-12, *options).summary
            self.assertAlmostEqual(summary["least_eigenvalue"] / diagonal, 1 - spread, places=7)
            self.assertAlmostEqual(summary["greatest_eigenvalue"] / diagonal, 1 + spread, places=6)

    def test_amg_s_iterations_hardly_grow(self):
        few, many = (self.solve(f"poisson7:{n}", "--pc", "amg").summary for n in (32, 128))
        self.assertLess(many["iterations"], 1.5 * few["iterations"])
        self.assertLess(many["iterations"], 20)

    def test_amg_follows_the_strong_direction(self):
        self.assertLess(self.iterations(layered(90, 1e-4), "--pc", "amg"), 35)

    def test_a_node_that_is_linked_to_all_does_not_spoil_amg(self):
        for own_share in 1e-3, 1e3:
            matrix, hub = matrices.grid(100, 1e-6), 100**2
            for row in range(hub):
                matrix[row, row] += 1e-5
                matrix[row, hub] = matrix[hub, row] = -1e-5
            matrix[hub, hub] = 0.1 + own_share
            self.assertLess(self.iterations(matrix, "--pc", "amg"), 30)

    def test_a_random_graph_does_not_fill_in(self):
        run = self.solve(self.write(matrices.market(matrices.irregular(30000))), "--pc", "amg")
        self.assertLess(float(re.search(r"([\d.]+) times the nonzeros", run.output)[1]), 3)

    def test_rigid_motions_help_a_beam(self):
        matrix, motions = truss(60, 4)
        nodes = ["--pc", "amg", "--block-size", 3]
        with_motions = self.iterations(matrix, *nodes, "--near-null", self.write(motions, "n.mtx"))
        self.assertLess(with_motions, 30)
        self.assertLess(3 * with_motions, self.iterations(matrix, *nodes))

    def test_chebyshev_divides_the_iterations_by_about_its_degree(self):
        matrix = matrices.grid(30, 1e-3, random.Random(3))
        plain = self.iterations(matrix)
        for degree in 1, 2, 5:
            found = self.iterations(matrix, "--pc", "chebyshev", "--degree", degree)
            self.assertAlmostEqual(found * degree / plain, 1.15, delta=0.25)

    def test_pipelining_keeps_the_iterations(self):
        matrix = matrices.grid(30, 1e-3, random.Random(3))
        plain = self.iterations(matrix)
        self.assertGreater(plain, 110)
        self.assertAlmostEqual(self.iterations(matrix, "--method", "pipelined"), plain, delta=2)

    def test_awkward_matrices(self):
        islands = {(k, k - 1): 1.0 + k % 3 for k in range(2000) if k % 4}
        singular = {
            "one piece": matrices.grid(40, 0),
            "islands": matrices.from_couplings(2000, islands, 0),
        }
        regular = {
            "diagonal": {(k, k): 1.0 + k for k in range(400)},
            "dense rows": matrices.irregular(1500, dense=3),
            "huge": {at: 1e200 * value for at, value in matrices.grid(20, 0.1).items()},
            "one row": {(0, 0): 3.0},
        }
        for way, (name, matrix) in itertools.product(WAYS, (singular | regular).items()):
            with self.subTest(name, way=way):
                b = [(-1) ** k * (1 + k // 2 % 5) for k in range(matrices.size(matrix))]
                self.iterations(matrix, *way, b=b)

    def test_failures_are_told(self):
        indefinite = self.write(matrices.market(matrices.grid(27, -0.5)))
        singular = self.write(matrices.market(matrices.grid(27, 0)), "s.mtx")
        ones = self.write(matrices.market_vector([1.0 + k % 3 for k in range(9**3)]), "b.mtx")
        for way in WAYS:
            with self.subTest(way):
                self.assert_fails(
                    self.cg(indefinite, "--rhs", ones, *way), 1, "not positive definite"
                )
                self.assert_fails(self.cg(singular, "--rhs", ones, *way), 1, "solution")
                self.assert_fails(
                    self.cg("poisson7:9", "--rhs", ones, "--rtol", 1e-19, *way), 1, "stagnates"
                )
                run = self.solve("poisson7:9", "--fixed-iterations", 400, *way)
                self.assertLess(run.summary["relative_residual"], 1e-11)

    def test_wrong_options_are_refused(self):
        zeros = self.write(matrices.market_vector([0] * 27))
        for options, phrase in (
            (["--block-size", 3], "--pc amg"),
            (["--degree", 3], "--pc chebyshev"),
            (["--pc", "amg", "--block-size", 2], "does not divide"),
            (["--pc", "amg", "--near-null", zeros], "is 0"),
        ):
            self.assert_fails(self.cg("poisson7:3", *options), 2, phrase)

    def test_real_matrices(self):
        paths = [p for p in (REFERENCE / "cg/matrices").glob("*") if p.name != "nos7.mtx"]
        if not paths:
            self.skipTest("there is no reference data")
        for path, way in itertools.product(paths, WAYS):
            with self.subTest(path.name, way=way):
                self.assertLessEqual(self.solve(path, *way).summary["relative_residual"], 1e-8)


if __name__ == "__main__":
    unittest.main()
