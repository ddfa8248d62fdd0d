"""One digest, the same spikes and the same reports on any layout; and what a step moves."""

import unittest
from collections import namedtuple

from support import circuits
from support.neuro import EXAMPLE, NeuroTest, allen_mechanisms, shared

Layout = namedtuple("Layout", "ranks threads devices ordering env", defaults=[None])
ORDERINGS = ("cell", "warp")
BASE = Layout(1, 1, 0, "cell")

EVERY_HOST = [Layout(r, t, 0, o) for r in (1, 2, 3, 5) for t in (1, 2) for o in ORDERINGS]
# Every count of ranks and of threads in each ordering.
HOST = [
    *(Layout(ranks, threads, 0, "cell") for ranks, threads in [(1, 2), (2, 1), (3, 1), (5, 2)]),
    *(Layout(ranks, threads, 0, "warp") for ranks, threads in [(1, 1), (2, 2), (3, 2), (5, 1)]),
]
FEW_HOST = [Layout(1, 2, 0, "warp"), Layout(3, 1, 0, "auto"), Layout(5, 2, 0, "cell")]

# A barrier between a host device's threads is slow, so one short run has teams of several.
NARROW_TEAMS = {"OMP_TEAMS_THREAD_LIMIT": "1"}
WIDE_TEAMS = {"KMP_TEAMS_THREAD_LIMIT": "64", "OMP_NUM_TEAMS": "2", "OMP_TEAMS_THREAD_LIMIT": "3"}
DEVICES = [Layout(1, 1, devices, each, NARROW_TEAMS) for devices in (1, 4) for each in ORDERINGS]
FEW_DEVICES = [DEVICES[0], DEVICES[-1], Layout(2, 1, 2, "auto", NARROW_TEAMS)]
GUARDED = [Layout(2, 1, 2, each, NARROW_TEAMS | {"PARTITA_GUARD": "1"}) for each in ORDERINGS]


class SameBits(NeuroTest):
    def vector_units(self):
        return [
            Layout(1, 1, 0, ordering, env) for env in self.present_units() for ordering in ORDERINGS
        ]

    def result(self, arguments, layout):
        flags = ["--threads", layout.threads, "--devices", layout.devices]
        flags += ["--ordering", layout.ordering]
        output = self.simulate(*arguments, *flags, ranks=layout.ranks, env=layout.env)
        self.assertIn(output.summary["ordering"], {layout.ordering} - {"auto"} or ORDERINGS)
        result = {key: output.summary[key] for key in ("digest", "final_voltage", "compartments")}
        result["spikes"] = output.spikes()
        for path in output.folder.glob("*.h5"):
            if path.stem != "spikes":
                result[path.name] = [
                    (name, node, trace.sections, trace.data.tobytes())
                    for name, population in output.report(path.stem).items()
                    for node, trace in population.cells.items()
                ]
        return result

    def check(self, layouts, *arguments):
        expected = self.result(arguments, BASE)
        self.assertTrue(expected["spikes"])
        for layout in layouts:
            with self.subTest(str(arguments[0]), layout=layout):
                result = self.result(arguments, layout)
                self.assertEqual([key for key in expected if result[key] != expected[key]], [])

    def written(self, circuit):
        return circuit.write(self.new_folder())

    def check_rings(self, layouts, tstop):
        for name in "passive", "active":
            self.check(layouts, shared(f"ring/{name}.json"), "--tstop", tstop)


class RingsOnTheHost(SameBits):
    def test_ranks_threads_and_orderings(self):
        self.check_rings(HOST, 7)


class RingsOnDevices(SameBits):
    def test_devices_and_orderings(self):
        self.check_rings(DEVICES, 4.5)


class WholeRings(SameBits):
    def test_every_layout_and_vector_unit(self):
        self.check_rings(EVERY_HOST[1:] + self.vector_units(), 100)


class SmallOnTheHost(SameBits):
    """Several have fewer cells than there are ranks."""

    def test_every_kind_of_cell_edge_and_input(self):
        self.check(FEW_HOST + self.vector_units(), self.written(circuits.mixed()))

    def test_gap_junctions(self):
        self.check(FEW_HOST, self.written(circuits.coupled(4)))

    def test_a_channel_from_nmodl(self):
        self.check(HOST + self.vector_units()[::2], EXAMPLE)

    def test_the_allen_institutes_channels(self):
        config = shared("sonata/bio_14cells/config.simulation.json")
        self.check(FEW_HOST[:2], config, "--tstop", 150, *allen_mechanisms())

    def test_the_built_in_ring_and_a_single_cell(self):
        self.check(FEW_HOST, "ring:3", "--tstop", 20)
        self.check(FEW_HOST[1:2], self.write(circuits.LARGER_CELL, "cell.swc"), "--tstop", 20)

    def test_the_digest_sees_a_slight_change(self):
        digests = set()
        for nudge in 0, 1e-12:
            circuit = circuits.coupled()
            circuit.edges["cells", "cells"][-1]["syn_weight"] += nudge
            digests.add(self.simulate(self.written(circuit)).summary["digest"])
        self.assertEqual(len(digests), 2)


class SmallOnDevices(SameBits):
    def test_every_kind_of_cell_edge_and_input(self):
        self.check(FEW_DEVICES + GUARDED[:1], self.written(circuits.mixed()), "--tstop", 25)

    def test_teams_of_several_threads(self):
        layouts = [
            Layout(1, 1, 1, each, WIDE_TEAMS | {"OMP_NUM_THREADS": "6"}) for each in ORDERINGS
        ]
        self.check(layouts, "ring:5", "--tstop", 3)

    def test_gap_junctions(self):
        self.check(FEW_DEVICES + GUARDED[:1], self.written(circuits.coupled(3)), "--tstop", 10)

    def test_a_channel_from_nmodl(self):
        self.check(FEW_DEVICES + GUARDED[1:], EXAMPLE, "--tstop", 12)


class Traffic(NeuroTest):
    """Finely cut cells, so that their state dwarfs spikes, gap voltages and a report of somas."""

    PER_PART = 512

    def check(self, keys, ranks, devices):
        circuit = circuits.coupled(8, dL=0.25)
        circuit.report("v", "v", "soma")
        config = circuit.write(self.new_folder())
        options = {"ranks": ranks, "env": NARROW_TEAMS}
        short, long = (
            self.simulate(config, "--tstop", tstop, "--devices", devices, **options).summary
            for tstop in (1, 6)
        )
        self.assertGreater(long["spikes"], short["spikes"])
        limit = self.PER_PART * ranks * max(1, devices)
        self.assertLess(10 * limit, 8 * long["compartments"])
        for key in keys:
            with self.subTest(key, ranks=ranks, devices=devices):
                moved = long["bytes"][key] - short["bytes"][key]
                if key != "to_device":  # one device may need nothing from outside
                    self.assertGreater(moved, 0)
                self.assertLessEqual(moved / (long["steps"] - short["steps"]), limit)


class TrafficOverMpi(Traffic):
    def test_a_step_sends_no_state(self):
        self.check(["mpi"], 3, 0)


class TrafficOfDevices(Traffic):
    def test_a_step_copies_no_state(self):
        for devices in 1, 4:
            self.check(["to_device", "from_device"], 1, devices)


if __name__ == "__main__":
    unittest.main()
