"""Systems at the edge of what CG and double precision can do."""

import math
import random
import unittest

from support import matrices
from support.command import CommandTest

MATRIX = matrices.grid(24, 0.01, random.Random(1))
ROWS = matrices.size(MATRIX)
RHS = [math.sin(row * row) for row in range(ROWS)]


class Numerics(CommandTest):
    def system(self, matrix, rhs, matrix_exponent=0, rhs_exponent=0):
        scaled = {place: math.ldexp(value, matrix_exponent) for place, value in matrix.items()}
        vector = matrices.market_vector([math.ldexp(value, rhs_exponent) for value in rhs])
        return self.write(matrices.market(scaled)), "--rhs", self.write(vector, "b.mtx")

    def residual(self, matrix, rhs):
        return matrices.relative_residual(matrix, rhs, matrices.read_vector(self.solution))

    def test_scaling_by_powers_of_two_changes_no_digit(self):
        for pc in ["jacobi", "none"]:
            self.solve(*self.system(MATRIX, RHS), "--pc", pc)
            plain = matrices.read_vector(self.solution)
            for of_matrix, of_rhs in [
                (1001, 1001),
                (-990, -1000),
                (-601, 0),
                (0, -700),
                (500, -400),
            ]:
                with self.subTest(pc=pc, of_matrix=of_matrix, of_rhs=of_rhs):
                    self.solve(*self.system(MATRIX, RHS, of_matrix, of_rhs), "--pc", pc)
                    expected = [math.ldexp(value, of_rhs - of_matrix) for value in plain]
                    self.assertTrue(matrices.read_vector(self.solution) == expected)

    def test_rows_of_very_different_size(self):
        weights = [10.0 ** (120 * (row % 3 - 1)) for row in range(ROWS)]
        graded = {(i, j): value * (weights[i] * weights[j]) for (i, j), value in MATRIX.items()}
        self.solve(self.write(matrices.market(graded)))
        self.assertLessEqual(self.residual(graded, matrices.row_sums(graded)), 1e-8)

    def test_a_solution_beyond_double_precision_is_no_success(self):
        self.assert_fails(self.cg(*self.system(MATRIX, RHS, -900, 900)), 1, "too large")
        self.assert_fails(self.cg(*self.system(MATRIX, RHS, 900, -170)), 1, "too small")

    def test_success_means_the_true_residual_at_any_tolerance(self):
        outcomes = set()
        for rtol in [1e-13, 1e-14, 3e-15, 1e-15, 1e-16, 1e-20, 0]:
            run = self.cg(*self.system(MATRIX, RHS), "--rtol", rtol)
            outcomes.add(run.summary["status"])
            self.assertLess(run.summary["iterations"], 3000)
            if run.status == 0:
                self.assertLessEqual(self.residual(MATRIX, RHS), rtol)
            else:
                self.assert_fails(run, 1, "stagnates at")
        self.assertEqual(outcomes, {"ok", "stagnation"})

    def test_a_far_guess_is_overcome(self):
        for size in [1e30, 1e55, 1e300]:
            guess = matrices.market_vector([size * value for value in reversed(RHS)])
            self.solve(*self.system(MATRIX, RHS), "--guess", self.write(guess, "x0"))
            self.assertLessEqual(self.residual(MATRIX, RHS), 1e-8)

    def test_a_zero_right_hand_side_beats_any_guess(self):
        guess = self.write(matrices.market_vector(RHS), "x0")
        summary = self.solve(*self.system(MATRIX, [0] * ROWS), "--guess", guess).summary
        self.assertEqual((summary["iterations"], summary["relative_residual"]), (0, 0))
        self.assertEqual(matrices.read_vector(self.solution), [0] * ROWS)

    def test_singular_systems(self):
        for side, draw in [
            (5, None),
            (40, None),
            (10, random.Random(7)),
            (24, random.Random(2)),
            (70, random.Random(3)),
        ]:
            neumann, rows = matrices.grid(side, 0.0, draw), side * side
            consistent = [1] + [0] * (rows - 2) + [-1]
            with self.subTest(side=side):
                self.solve(*self.system(neumann, consistent))
                self.assertLessEqual(self.residual(neumann, consistent), 1e-8)
                for rhs in [[1] + [0] * (rows - 1), [1] * rows, [1.0001, *consistent[1:]]]:
                    run = self.cg(*self.system(neumann, rhs))
                    self.assert_fails(run, 1)
                    self.assertIn(run.summary["status"], ["not_positive_definite", "stagnation"])
                    self.assertLess(run.summary["iterations"], 1000)

    def test_a_badly_scaled_matrix_is_not_taken_for_singular(self):
        matrix, rhs = {(0, 0): 1.0, (1, 1): 1e-20}, [1e-10, 1]
        self.solve(*self.system(matrix, rhs), "--pc", "none")
        self.assertLessEqual(self.residual(matrix, rhs), 1e-8)

    def test_indefinite(self):
        run = self.cg(*self.system(matrices.grid(24, -0.5), RHS))
        self.assert_fails(run, 1, "not positive definite")

    def test_fixed_iterations_go_on_long_after_convergence(self):
        identity = {(row, row): 1.0 for row in range(5)}
        neumann = matrices.grid(6, 0.0, random.Random(4))
        for matrix, rhs in [
            (matrices.grid(5, 1.0), RHS[:25]),
            (identity, RHS[:5]),
            (neumann, [1] + [0] * 34 + [-1]),
        ]:
            summary = self.solve(*self.system(matrix, rhs), "--fixed-iterations", 2000).summary
            self.assertEqual(summary["iterations"], 2000)
            residual = self.residual(matrix, rhs)
            self.assertAlmostEqual(summary["relative_residual"], residual, delta=1e-9 * residual)
            if matrix is not neumann:
                self.assertLess(residual, 1e-14)

    def test_no_iterations(self):
        self.assertEqual(
            self.solve("poisson7:3", "--fixed-iterations", 0).summary["relative_residual"], 1
        )
        self.assert_fails(self.cg("poisson7:3", "--max-it", 0), 1, "limit of 0")


if __name__ == "__main__":
    unittest.main()
