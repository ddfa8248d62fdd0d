"""Builds a SONATA circuit in NEURON by BMTK's rules: cells, synapses, gap junctions and inputs."""

import ast
import math
from pathlib import Path
from typing import Any

import numpy as np
from neuron import h

from peers.neuron_cells import Cell, read_json
from peers.sonata_config import Network
from peers.sonata_files import Row, read_spikes, read_table

# BMTK's names for the built-in synapses, and for their variables.
TEMPLATES = {"exp2syn": "Exp2Syn", "expsyn": "ExpSyn"}
VARIABLES = {"Exp2Syn": {"erev": "e"}, "ExpSyn": {"erev": "e", "tau1": "tau"}}


def weight(edge: Row) -> float:
    factor = 1.0
    if edge.get("weight_function") == "gaussianLL":
        angle = abs(edge["source"]["tuning_angle"] - edge["target"]["tuning_angle"]) % 180
        factor = math.exp(-((min(angle, 180 - angle) / edge["weight_sigma"]) ** 2))
    return float(edge["syn_weight"] * factor)


class Model:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.context = h.ParallelContext()
        self.cells: dict[int, Cell] = {}
        self.point_cells: dict[int, Any] = {}
        self.streams: dict[int, Any] = {}
        self.candidates: dict[tuple[int, str, str], tuple[list[Any], Any]] = {}
        self.junction_ends = 0
        self.kept: list[Any] = []  # NEURON frees what Python forgets
        for node in network.nodes:
            if node["model_type"] != "virtual":
                self.add_cell(node)
        populations = list(network.edge_populations())
        for edges in populations:
            self.add_edges([edge for edge in edges if edge["source"]["model_type"] != "virtual"])
        replayed: list[tuple[float, int]] = []
        for given in network.inputs():
            nodes = network.node_set(given["node_set"])
            if given["input_type"] == "spikes":
                for name in dict.fromkeys(node["population"] for node in nodes):
                    for edges in populations:
                        self.add_edges([e for e in edges if e["source"]["population"] == name])
                    fired = read_spikes(given["input_file"]).get(name, [])
                    replayed += [(time, network.first_gid[name] + node) for time, node in fired]
            else:
                for node in nodes:
                    self.add_clamps(self.cells[node["gid"]], given)
        if replayed:
            self.replay(sorted(replayed))
        if self.junction_ends:
            self.context.setup_transfer()

    def add_cell(self, node: Row) -> None:
        gid, run, component = node["gid"], self.network.config["run"], self.network.component
        if node["model_type"] == "biophysical":
            cell = Cell(self.network.morphology(node), run.get("use_old_import3d", False))
            self.cells[gid] = cell
            scheme, _, template = node["model_template"].partition(":")
            if scheme == "nml":
                cell.apply_neuroml(component("biophysical_neuron_models", template))
            else:
                fit = component("biophysical_neuron_models", node["dynamics_params"])
                cell.apply_fit(fit, node["model_processing"])
            cell.divide(run["dL"])
            self.streams[gid] = np.random.RandomState(gid)
            detector = h.NetCon(cell.soma(0.5)._ref_v, None, sec=cell.soma)
            detector.threshold = run["spike_threshold"]
        else:
            seconds = read_json(component("point_neuron_models", node["dynamics_params"]))
            point = self.point_cells[gid] = h.IntFire1()
            point.tau, point.refrac = 1000 * seconds["tau"], 1000 * seconds["refrac"]
            detector = h.NetCon(point, None)
        self.context.set_gid2node(gid, 0)
        self.context.cell(gid, detector)

    def places(self, gid: int, edge: Row, count: int) -> list[Any]:
        cell = self.cells[gid]
        for section, position in (
            ("sec_id", "sec_x"),
            ("afferent_section_id", "afferent_section_pos"),
        ):
            if section in edge:
                return [cell.sections[edge[section]](edge[position])]
        key = gid, edge["target_sections"], edge["distance_range"]
        if key not in self.candidates:
            kinds, span = map(ast.literal_eval, key[1:])
            self.candidates[key] = cell.candidates(kinds, *span)
        compartments, chances = self.candidates[key]
        if not compartments:
            return []
        drawn = self.streams[gid].choice(len(compartments), count, p=chances)
        return [compartments[k] for k in drawn]

    def add_edges(self, edges: list[Row]) -> None:
        """A cell draws for the edges that end on it, then for the junctions that start there."""
        junctions = []
        for edge in edges:
            if edge.get("is_gap_junction"):
                junctions.append((edge, self.places(edge["target"]["gid"], edge, 1)[0]))
            else:
                self.add_synapses(edge)
        for edge, target in junctions:
            source = self.places(edge["source"]["gid"], edge, 1)[0]
            self.add_junction_end(source.sec, target.sec, weight(edge))
            self.add_junction_end(target.sec, source.sec, weight(edge))

    def add_junction_end(self, section: Any, partner: Any, conductance: float) -> None:
        gap = h.Gap(section(0.5))
        gap.g = conductance
        self.context.source_var(partner(0.5)._ref_v, self.junction_ends, sec=partner)
        self.context.target_var(gap, gap._ref_vgap, self.junction_ends)
        self.junction_ends += 1
        self.kept.append(gap)

    def add_synapses(self, edge: Row) -> None:
        gid, strength = edge["target"]["gid"], weight(edge)
        parameters = read_json(self.network.component("synaptic_models", edge["dynamics_params"]))
        if gid in self.point_cells:
            targets = [self.point_cells[gid]]
            if "nsyns" in edge:
                strength *= parameters["sign"] * edge["nsyns"]
        else:
            template: str = TEMPLATES.get(edge["model_template"]) or edge["model_template"]
            targets = list(map(getattr(h, template), self.places(gid, edge, edge.get("nsyns", 1))))
            for key, value in parameters.items():
                name = VARIABLES.get(template, {}).get(key, key)
                for synapse in targets:
                    if hasattr(synapse, name):
                        setattr(synapse, name, value)
        for target in targets:
            connection = self.context.gid_connect(edge["source"]["gid"], target)
            connection.weight[0], connection.delay = strength, edge["delay"]
            self.kept += [target, connection]

    def add_clamps(self, cell: Cell, given: Row) -> None:
        section = cell.of_kind(given.get("section_name", "soma"))[given.get("section_index", 0)]
        place = section(given.get("section_dist", 0.5))
        if "file" in given:
            self.play_clamp(place, given["file"], given)
            return
        columns = [np.atleast_1d(given[key]).tolist() for key in ("amp", "delay", "duration")]
        for pulse in zip(*columns, strict=True):
            clamp = h.IClamp(place)
            clamp.amp, clamp.delay, clamp.dur = pulse
            self.kept.append(clamp)

    def play_clamp(self, place: Any, path: Path, given: Row) -> None:
        """Each amplitude holds until the next, and the last for one more interval."""
        rows = read_table(path, given.get("separator", " "))
        times = [row[given.get("timestamps_column", "timestamps")] for row in rows]
        amplitudes = [row[given.get("amplitudes_column", "amps")] for row in rows]
        clamp = h.IClamp(place)
        clamp.delay, clamp.dur = 0, times[-1] + times[1] - times[0]
        vectors = h.Vector(amplitudes), h.Vector(times)
        vectors[0].play(clamp._ref_amp, vectors[1])
        self.kept += [clamp, vectors]

    def replay(self, spikes: list[tuple[float, int]]) -> None:
        vectors = [h.Vector(column) for column in zip(*spikes, strict=True)]
        stimulus = h.PatternStim()
        stimulus.play(*vectors)
        self.kept += [stimulus, vectors]
