"""One digest and the same files on any layout; and what a step moves."""

import unittest

from support import systems
from support.qmc import QmcTest, section

WIDE_TEAMS = {"KMP_TEAMS_THREAD_LIMIT": "64", "OMP_NUM_TEAMS": "2", "OMP_TEAMS_THREAD_LIMIT": "3"}
HOST = [(1, 2, 0), (2, 1, 0), (2, 2, 0), (3, 1, 0), (3, 2, 0)]
DEVICES = [(1, 1, 1), (1, 1, 4), (2, 1, 2, {"PARTITA_GUARD": "1"}), (1, 1, 1, WIDE_TEAMS)]


def sections(walkers, jumps, optimises=True):
    """VMC, optimisation, and DMC with much branching."""
    linear = section("linear", blocks=3, steps=4, timestep=0.5, shift_i=1)
    return [
        section(
            total_walkers=walkers, warmupsteps=10, blocks=2, steps=2, timestep=0.5, usedrift="no"
        ),
        linear * (2 if optimises else 0),
        section(
            "dmc",
            'checkpoint="2"',
            targetwalkers=walkers + 9,
            warmupsteps=5,
            blocks=4,
            steps=5,
            timestep=0.15,
            nonlocalmoves=jumps,
            blocks_between_recompute=2,
        ),
        section(total_walkers=walkers, steps=2),
    ]


class SameBits(QmcTest):
    def result(self, text, ranks, threads, devices, env=None):
        run = self.simulate(text, "--threads", threads, "--devices", devices, ranks=ranks, env=env)
        result = {"digest": run.summary["digest"]}
        for series in run.summary["series"]:
            number = series["series"]
            result[number] = series | {"seconds": None}, self.table(number) | {"BlockCPU": None}
            if series["method"] == "dmc":
                result["steps"] = self.table(number, "dmc.dat") | {"AvgSentWalkers": None}
                self.assertGreater(len(set(result["steps"]["NumOfWalkers"])), 1)
            if series["method"] == "linear":
                result[f"opt {number}"] = self.output(number, "opt.xml").read_text()
        return result

    def check(self, text, layouts):
        for old in self.folder.glob("*.opt.xml"):
            old.unlink()
        expected = self.result(text, 1, 1, 0)
        for layout in layouts:
            with self.subTest(layout=layout):
                found = self.result(text, *layout)
                self.assertEqual([key for key in expected if found[key] != expected[key]], [])

    def check_all_kinds(self, many, few):
        self.check(systems.all_terms(*sections(37, "v1")), many)
        self.check(systems.example("dimer", *sections(3, "v0")), few)
        self.check(systems.example("gas", *sections(19, "no")), few)
        legacy = section(total_walkers=5, warmupsteps=9, samples=23, timestep=0.5)
        text = systems.example("dimer", legacy, *sections(20, "v3")[2:])
        driver = '><parameter name="driver_version">legacy</parameter></project>'
        self.check(text.replace('series="0"/>', f'series="0"{driver}'), few)
        systems.write_empty_lattice(self.folder / "empty.h5")
        runs = "".join(sections(21, "no", optimises=False))
        self.check(systems.empty_lattice(8, 6, 'twist="0.5 0 0"', sections=runs), few)

    def check_diamond(self, layouts):
        text = self.take_case("diamondC_2x1x1_pp/qmc_short_vmcbatch.in.xml")
        self.check(systems.with_sections(text, *sections(20, "v1")), layouts)


class OnTheHost(SameBits):
    def test_ranks_threads_and_vector_units(self):
        units = [(1, 1, 0, env) for env in self.present_units()]
        self.check_all_kinds(HOST + units, [HOST[0], HOST[-1], *units[:-1]])

    def test_diamond(self):
        self.check_diamond(HOST)

    def test_walkers_are_evened_out(self):
        self.simulate(systems.example("dimer", *sections(64, "v1", optimises=False)), ranks=3)
        self.assertGreater(sum(self.table(1, "dmc.dat")["AvgSentWalkers"]), 0)


class OnDevices(SameBits):
    def test_devices(self):
        self.check_all_kinds(DEVICES, DEVICES[:3])

    def test_diamond(self):
        self.check_diamond(DEVICES[:2])

    def traffic(self, method, steps):
        text = systems.example(
            "gas", section(total_walkers=32), section(method, steps=steps, timestep=0.01)
        )
        moved = self.simulate(text, "--devices", 1).summary["bytes"]
        return moved["to_device"] + moved["from_device"]

    def test_walkers_stay_on_the_device(self):
        self.assertEqual(self.traffic("vmc", 20), self.traffic("vmc", 1))
        each = (self.traffic("dmc", 21) - self.traffic("dmc", 1)) / (20 * 32)
        self.assertLess(each, 38 * 3 * 8 / 4)


if __name__ == "__main__":
    unittest.main()
