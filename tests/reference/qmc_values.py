"""Energies against closed forms, brute force, and what QMCPACK 4.3.9 gave for the same input."""

import itertools
import math
import re
import unittest

import numpy as np

from support import systems
from support.qmc import QmcTest, section, statistic


def lattice_points(rows, reach):
    counts = np.ceil(reach * np.linalg.norm(np.linalg.inv(rows), axis=0)).astype(int) + 1
    return np.array(list(itertools.product(*(range(-n, n + 1) for n in counts)))) @ rows


def ewald(rows, positions, charges):
    """The textbook sum, with a neutralising background."""
    volume = abs(np.linalg.det(rows))
    alpha, erfc = 2.5 / volume ** (1 / 3), np.vectorize(math.erfc)
    inside = (positions @ np.linalg.inv(rows)) % 1 @ rows
    apart = (inside[:, None] - inside)[:, :, None] + lattice_points(rows, 6 / alpha)
    r = np.linalg.norm(apart, axis=-1)
    near = np.where(r > 0, erfc(alpha * r) / np.maximum(r, 1e-99), 0).sum(axis=-1)
    waves = lattice_points(2 * np.pi * np.linalg.inv(rows).T, 11 * alpha)
    waves = waves[np.any(waves != 0, axis=1)]
    squares, factors = np.sum(waves**2, axis=1), np.exp(1j * waves @ inside.T) @ charges
    far = np.sum(np.exp(-squares / (4 * alpha**2)) * np.abs(factors) ** 2 / squares)
    own = alpha / math.sqrt(math.pi) * charges @ charges
    background = math.pi * charges.sum() ** 2 / (2 * volume * alpha**2)
    return charges @ near @ charges / 2 + 2 * math.pi / volume * far - own - background


def fermi_sea(rows, twist, count):
    """The kinetic energy of that many plane waves."""
    indices = np.array(list(itertools.product(range(-6, 7), repeat=3))) + twist
    return (
        np.sort(np.sum((indices @ (2 * np.pi * np.linalg.inv(rows).T)) ** 2, axis=1))[:count].sum()
        / 2
    )


class AtRest(QmcTest):
    def measure(self, text):
        self.simulate(text)
        return {name: column[0] for name, column in self.table(0).items()}

    def test_free_electrons_in_a_cube(self):
        exact = {14: 0.6277112059, 54: 2.2969872002, 114: 5.1178703274, 246: 10.9589894320}
        moving = section(total_walkers=3, warmupsteps=2, steps=3, timestep=2)
        for count, energy in exact.items():
            cube, half = 5 * (4 * math.pi * count / 3) ** (1 / 3) * np.eye(3), count // 2
            text = systems.simulation(
                systems.waves(half), half, half, lattice=cube, sections=moving
            )
            self.assertAlmostEqual(self.measure(text)["Kinetic"], energy, places=8)

    def test_coulomb_terms_in_cells_of_any_shape(self):
        electrons, ions = systems.scattered(6, 30), systems.scattered(2, 30, seed=3)
        charges = np.array([-1] * 6 + [2] * 2)
        shear = np.array([[1, 4, 0], [0, 1, 0], [-9, -33, 1]])
        for rows in np.eye(3) * 6, systems.PRIMITIVE, np.diag([3, 4, 31]), np.diag([15, 2.5, 17]):
            with self.subTest(rows=rows):
                found = self.measure(
                    systems.simulation(
                        systems.waves(3), 3, 3, lattice=shear @ rows, ions=ions, electrons=electrons
                    )
                )
                among, of_ions = ewald(rows, electrons, charges[:6]), ewald(rows, ions, charges[6:])
                between = ewald(rows, np.vstack([electrons, ions]), charges) - among - of_ions
                self.assertAlmostEqual(found["IonIon"] / of_ions, 1, delta=1e-8)
                self.assertAlmostEqual(found["ElecElec"], among, delta=6e-5)
                self.assertAlmostEqual(found["ElecIon"], between, delta=6e-5)

    def test_orders_signs_and_norms_of_basis_functions(self):
        from_qmcpack = {
            'angular="spherical" normalized="no"': (-17.677675451, -0.19535244113),
            'normalized="no"': (2.385689426, 0.54463096769),
            'angular="spherical" expandYlm="pyscf" normalized="no"': (3.0931357456, 0.10843008085),
            'angular="spherical" expandYlm="natural"': (2.5757211618, -4.1607204121),
            'expandYlm="natural"': (3.9949056965, -3.2565391022),
            'angular="cartesian" normalized="no"': (2.8787622806, 0.082092815236),
            'angular="cartesian" expandYlm="Gamess" normalized="yes"': (
                2.8946273883,
                -5.1310081705,
            ),
        }
        for attributes, energies in from_qmcpack.items():
            for kind, energy in zip(("Gaussian", "Slater"), energies, strict=True):
                with self.subTest(kind, attributes=attributes):
                    found = self.measure(systems.shells_up_to_g(kind, attributes))
                    self.assertAlmostEqual(found["Kinetic"], energy, places=8)

    def test_all_jastrow_terms_and_a_pseudopotential(self):
        found = self.measure(systems.all_terms(section(total_walkers=1, timestep=0, steps=2000)))
        # QMCPACK leaves the bare nucleus out.
        electrons = [
            0.5,
            0.3,
            -1.2,
            -0.4,
            0.7,
            2.2,
            1.4,
            -0.3,
            0.5,
            -0.6,
            -0.5,
            -2.1,
            0.8,
            0.1,
            1.1,
        ]
        bare = -np.sum(1 / np.linalg.norm(np.reshape(electrons, (5, 3)) - [1.9, 0.4, 0], axis=1))
        self.assertAlmostEqual(found["Kinetic"], 4.4701246348, places=8)
        self.assertAlmostEqual(found["ElecElec"], 4.6485999651, places=8)
        self.assertAlmostEqual(found["LocalECP"], -12.525659703 + bare, places=7)
        self.assertAlmostEqual(found["NonLocalECP"], 2.5784145, delta=2e-5)

    def test_splines_of_free_electrons_with_tiles_and_twists(self):
        systems.write_empty_lattice(self.folder / "empty.h5")
        moving = section(total_walkers=8, warmupsteps=20, steps=50, timestep=1)
        rows = systems.TILES @ systems.PRIMITIVE
        for twist, up, down in ((0, 0, 0), 7, 5), ((0.5, 0, 0), 8, 8), ((0.5, -0.5, 0), 6, 0):
            with self.subTest(twist=twist):
                attributes = f'twist="{systems.words(twist)}" meshfactor="5"'
                found = self.measure(systems.empty_lattice(up, down, attributes, sections=moving))
                exact = fermi_sea(rows, twist, up) + fermi_sea(rows, twist, down)
                self.assertAlmostEqual(found["Kinetic"] / exact, 1, delta=1e-3)

    def test_electrons_stay_in_a_cell_that_is_not_periodic(self):
        """One in the constant orbital is then uniform in the cell, and so is its 1 / r."""
        systems.write_empty_lattice(self.folder / "empty.h5")
        rows = systems.TILES @ systems.PRIMITIVE
        moving = section(total_walkers=64, warmupsteps=200, blocks=64, steps=50, timestep=4)
        ion = np.full(3, 0.5) @ rows
        self.simulate(
            systems.empty_lattice(
                1, 0, 'skip_checks="yes"', bconds="n n n", ions=[ion], sections=moving
            )
        )
        grid = (np.array(list(itertools.product(range(60), repeat=3))) + 0.5) / 60 @ rows
        exact = np.mean(-2 / np.linalg.norm(grid - ion, axis=1))
        self.assert_agrees(statistic(self.table(0), "ElecIon"), (exact, 1e-4))


class Sampled(QmcTest):
    def energy(self, run, index=-1):
        series = run.summary["series"][index]
        self.assertTrue(series["reliable"])
        return series["energy"], series["error"]

    def test_helium_without_correlation_with_and_without_drift(self):
        """Two 1s orbitals of exponent z give z^2 - 27 z / 8."""
        for drift in "yes", "no":
            text = systems.example(
                "helium",
                section(total_walkers=256, warmupsteps=50, blocks=200, steps=20, usedrift=drift),
            )
            text = re.sub("<jastrow.*</jastrow>", "", text, flags=re.DOTALL)
            self.assert_agrees(self.energy(self.simulate(text)), (-2.75, 0))

    def test_the_helium_example_reaches_the_exact_energy(self):
        """Pekeris, Phys. Rev. 115, 1216 (1959)."""
        run = self.simulate(systems.example("helium"))
        self.assertLess(self.energy(run, -2)[0], -2.895)
        self.assertLess(self.energy(run)[1], 1e-3)
        self.assert_agrees(self.energy(run), (-2.903724, 0))

    def test_the_gas_example_gives_qmcpack_s_energies(self):
        run = self.simulate(systems.example("gas"))
        self.assert_agrees(self.energy(run, -2), (-0.4643, 0.0054))
        self.assert_agrees(self.energy(run), (-0.5690, 0.0037))

    def test_each_kind_of_t_move_gives_qmcpack_s_energy(self):
        from_qmcpack = {
            "no": (-2.3329, 0.0012),
            "v0": (-2.3325, 0.0012),
            "v1": (-2.3323, 0.0015),
            "v3": (-2.3323, 0.0015),
        }
        start = section(total_walkers=256, warmupsteps=50, timestep=1)
        for kind, expected in from_qmcpack.items():
            with self.subTest(kind):
                dmc = section("dmc", blocks=100, steps=20, timestep=0.2, nonlocalmoves=kind)
                self.assert_agrees(
                    self.energy(self.simulate(systems.example("dimer", start, dmc))), expected
                )


if __name__ == "__main__":
    unittest.main()
