"""The written solution, byte for byte, on any layout and with any storage or exchange."""

import itertools
import random
import unittest

from support import matrices
from support.command import REFERENCE, CommandTest

CHOICES = [
    ["--format", form, "--distribution", distribution, "--exchange", exchange, *overlap]
    for form, distribution, exchange, overlap in itertools.product(
        ["auto", "csr", "ell"], ["nonzeros", "rows"], ["halo", "gather"], [[], ["--no-overlap"]]
    )
]


class SameBits(CommandTest):
    def problems(self):
        dense_rows = self.write(matrices.market(matrices.irregular(9000, dense=3)), "dense.mtx")
        diffusion = matrices.market(matrices.grid(30, 0.1, random.Random(2)), "symmetric")
        two_rows = matrices.market(matrices.from_couplings(2, {(1, 0): 0.3}, 0.7))
        draw = random.Random(3)
        rhs = matrices.market_vector([draw.uniform(-1, 1) for _ in range(9000)])
        yield [dense_rows, "--rhs", self.write(rhs, "b.mtx")]
        yield [self.write(diffusion), "--block-rows", 16, "--pc", "none", "--fixed-iterations", 30]
        yield [self.write(two_rows)]
        yield ["poisson27:28", "--pc", "amg", "--method", "pipelined", "--block-rows", 32]
        if (REFERENCE / "cg").is_dir():
            yield [REFERENCE / "cg/matrices/bcsstk18.mtx.gz"]

    def result(self, problem, ranks, threads, devices, choice=(), env=None):
        layout = ["--threads", threads, "--devices", devices]
        summary = self.solve(*problem, *layout, *choice, ranks=ranks, env=env).summary
        self.assertEqual(
            [summary[key] for key in ("ranks", "threads", "devices")], [ranks, threads, devices]
        )
        return (
            summary["digest"],
            summary["iterations"],
            summary["relative_residual"],
            self.solution.read_bytes(),
        )

    def assert_same(self, expected, problem, *layout, **options):
        with self.subTest(problem=problem[0], layout=layout, **options):
            self.assertTrue(self.result(problem, *layout, **options) == expected)

    def check_layouts(self, layouts, layout_for_choices):
        choices = itertools.cycle(random.Random(4).sample(CHOICES, len(CHOICES)))
        for problem in self.problems():
            expected = self.result(problem, 1, 1, 0)
            for layout in layouts:
                self.assert_same(expected, problem, *layout)
            for choice in itertools.islice(choices, 6):
                self.assert_same(expected, problem, *layout_for_choices, choice=choice)


class OnTheHost(SameBits):
    def test_ranks_threads_and_choices(self):
        layouts = [(ranks, threads, 0) for ranks in (1, 2, 3, 5) for threads in (1, 2)]
        self.check_layouts(layouts[1:], (3, 1, 0))

    def test_the_portable_kernels(self):
        for problem in itertools.islice(self.problems(), 4):
            expected = self.result(problem, 1, 1, 0)
            self.assert_same(expected, problem, 1, 1, 0, env={"PARTITA_VECTOR_UNIT": "portable"})


class OnDevices(SameBits):
    def test_devices_and_choices(self):
        self.check_layouts([(1, 1, 1), (1, 1, 2), (1, 1, 4), (2, 1, 2)], (1, 1, 3))

    def test_under_the_memory_guard(self):
        for problem in itertools.islice(self.problems(), 4):
            expected = self.result(problem, 1, 1, 0)
            self.assert_same(expected, problem, 2, 1, 2, env={"PARTITA_GUARD": "1"})


if __name__ == "__main__":
    unittest.main()
