"""Runs one of the rings in Arbor. Writes spikes.h5 and summary.json.

NEURON cuts the cells, and each of its compartments becomes a cylinder of equal area and axial
resistance, so that both solve nearly the same system.
"""

import argparse
import json
import math
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import arbor
from arbor import units

from peers.neuron_cells import Cell, read_json
from peers.sonata_config import Network
from peers.sonata_files import Row, write_spikes

TAGS = {"soma": 1, "axon": 2, "dend": 3, "apic": 4}
ZERO_CELSIUS = 273.15


class Shape:
    """The segments and the membrane of a type of cell."""

    def __init__(self, network: Network, node: Row) -> None:
        self.cell = Cell(network.morphology(node))
        fit = network.component("biophysical_neuron_models", node["dynamics_params"])
        self.cell.apply_fit(fit, node["model_processing"])
        self.cell.divide(network.config["run"]["dL"])
        self.tree = arbor.segment_tree()
        self.segments: dict[Any, list[int]] = {}
        self.add_section(self.cell.soma, arbor.mnpos)

    def add_section(self, section: Any, start: int) -> None:
        tag = TAGS[self.cell.kinds[self.cell.sections.index(section)]]
        forks_halfway = any(child.parentseg().x == 0.5 for child in section.children())
        # In ohm cm / um, from one end of the section to the other.
        resistance = 100 * (sum(compartment.ri() for compartment in section) + section(1).ri())
        joints, last = {0.0: start}, start
        self.segments[section] = []
        for k, compartment in enumerate(section):
            area = compartment.area()
            diameter = (4 * section.Ra * area * section.nseg / math.pi**2 / resistance) ** (1 / 3)
            pieces = 2 if forks_halfway and k == section.nseg // 2 else 1
            length = area / (math.pi * diameter * pieces)
            for piece in range(pieces):
                ends = (arbor.mpoint(x, 0, 0, diameter / 2) for x in (0, length))
                last = self.tree.append(last, *ends, tag)
                if piece < pieces - 1:
                    joints[0.5] = last
            self.segments[section].append(last)
        joints[1.0] = last
        for child in section.children():
            self.add_section(child, joints[child.parentseg().x])

    def place(self, section_id: int, position: float) -> str:
        segments = self.segments[self.cell.sections[section_id]]
        segment = segments[min(int(position * len(segments)), len(segments) - 1)]
        return f"(on-components 0.5 (segment {segment}))"

    def membrane(self) -> Any:
        decor = arbor.decor()
        for kind in set(self.cell.kinds):
            section, region = self.cell.of_kind(kind)[0], f"(tag {TAGS[kind]})"
            capacitance = section.cm * units.uF / units.cm2
            decor.paint(region, cm=capacitance, rL=section.Ra * units.Ohm * units.cm)
            decor.paint(region, arbor.density(f"pas/e={section.e_pas}", g=section.g_pas))
            if section.has_membrane("hh"):
                values = {
                    name: getattr(section, f"{name}_hh") for name in ("gnabar", "gkbar", "gl")
                }
                decor.paint(region, arbor.density("hh", values))
        return decor


class Ring(arbor.recipe):  # type: ignore[misc]
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        types = {node["node_type_id"]: node for node in network.nodes}
        self.shapes = {key: Shape(network, node) for key, node in types.items()}
        self.edges: dict[int, list[Row]] = defaultdict(list)
        for edges in network.edge_populations():
            for edge in edges:
                self.edges[edge["target"]["gid"]].append(edge)

    def num_cells(self) -> int:
        return len(self.network.nodes)

    def cell_kind(self, _gid: int) -> Any:
        return arbor.cell_kind.cable

    def cell_description(self, gid: int) -> Any:
        network, node = self.network, self.network.nodes[gid]
        shape = self.shapes[node["node_type_id"]]
        decor, soma = shape.membrane(), shape.place(0, 0.5)
        threshold = network.config["run"]["spike_threshold"] * units.mV
        decor.place(soma, arbor.threshold_detector(threshold), "detector")
        for given in network.inputs():
            if node in network.node_set(given["node_set"]):
                times = given["delay"] * units.ms, given["duration"] * units.ms
                decor.place(soma, arbor.i_clamp(*times, given["amp"] * units.nA))
        for k, edge in enumerate(self.edges[gid]):
            values = read_json(network.component("synaptic_models", edge["dynamics_params"]))
            synapse = arbor.synapse(
                "exp2syn", tau1=values["tau1"], tau2=values["tau2"], e=values["erev"]
            )
            place = shape.place(edge["afferent_section_id"], edge["afferent_section_pos"])
            decor.place(place, synapse, f"synapse{k}")
        return arbor.cable_cell(shape.tree, decor, None, arbor.cv_policy_every_segment())

    def connections_on(self, gid: int) -> list[Any]:
        return [
            arbor.connection(
                (edge["source"]["gid"], "detector"),
                f"synapse{k}",
                edge["syn_weight"],
                edge["delay"] * units.ms,
            )
            for k, edge in enumerate(self.edges[gid])
        ]

    def global_properties(self, _kind: Any) -> Any:
        conditions = self.network.config["conditions"]
        properties = arbor.neuron_cable_properties()
        properties.set_property(
            Vm=conditions["v_init"] * units.mV,
            tempK=(conditions["celsius"] + ZERO_CELSIUS) * units.Kelvin,
        )
        soma = next(iter(self.shapes.values())).cell.soma
        for ion in "na", "k":
            properties.set_ion(ion, rev_pot=getattr(soma, f"e{ion}") * units.mV)
        return properties


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--tstop", type=float, required=True)
    parser.add_argument("--group", type=int, default=1, help="cells that are advanced together")
    given = parser.parse_args()

    network = Network(given.config)
    ring, context = Ring(network), arbor.context(threads=1)
    hints = {arbor.cell_kind.cable: arbor.partition_hint(cpu_group_size=given.group)}
    simulation = arbor.simulation(ring, context, arbor.partition_load_balance(ring, context, hints))
    simulation.record(arbor.spike_recording.all)
    started = time.perf_counter()
    simulation.run(given.tstop * units.ms, network.config["run"]["dt"] * units.ms)
    seconds = time.perf_counter() - started

    given.output.mkdir(parents=True, exist_ok=True)
    fired = [(float(when), int(source[0])) for source, when in simulation.spikes()]
    write_spikes(given.output / "spikes.h5", {network.nodes[0]["population"]: fired})
    (given.output / "summary.json").write_text(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
