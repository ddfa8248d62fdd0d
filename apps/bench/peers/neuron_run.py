"""Runs a SONATA config in NEURON or CoreNEURON. Writes spikes.h5, NAME.h5 for each membrane
report, and summary.json."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import neuron
import numpy as np
from neuron import h

from peers import mod_files
from peers.neuron_cells import switch_tables_off
from peers.neuron_network import Model
from peers.sonata_config import Network
from peers.sonata_files import Report, Row, Spikes, Trace, write_report, write_spikes


class Recorder:
    def __init__(self, model: Model, report: Row) -> None:
        self.report = report
        self.cells: list[tuple[Row, list[int], list[float], list[Any]]] = []
        kinds = report.get("sections", "all")
        variable = np.atleast_1d(report["variable_name"])[0]
        for node in model.network.node_set(report.get("cells", "all")):
            if cell := model.cells.get(node["gid"]):
                sections = cell.of_kind(*np.atleast_1d(kinds))
                places = [cell.soma(0.5)] if kinds == "soma" else [p for s in sections for p in s]
                ids = [cell.sections.index(place.sec) for place in places]
                vectors = [
                    h.Vector().record(getattr(place, f"_ref_{variable}"), sec=place.sec)
                    for place in places
                ]
                self.cells.append((node, ids, [place.x for place in places], vectors))

    def write(self, path: Path, tstop: float) -> None:
        """Frame k is the state after step k + 1."""
        start, dt = self.report.get("start_time", 0), self.report.get("dt", h.dt)
        end = min(self.report.get("end_time", tstop), tstop)
        frames = slice(1 + round(start / h.dt), 1 + round(end / h.dt), round(dt / h.dt))
        populations: dict[str, Report] = {}
        for node, ids, positions, vectors in self.cells:
            data = np.column_stack([np.array(vector)[frames] for vector in vectors])
            report = populations.setdefault(node["population"], Report([start, end, dt], {}))
            report.cells[node["node_id"]] = Trace(ids, positions, data)
        write_report(path, populations)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("config", type=Path)
    add("output", type=Path)
    add("--tstop", type=float)
    add("--mechanisms", type=Path, help="a folder of .mod files")
    add("--cache", type=Path, help="where they are compiled; default: the output folder")
    add("--old-import3d", action="store_true", help="as run.use_old_import3d")
    add("--coreneuron", type=int, choices=[0, 1], help="run in CoreNEURON, with this cell_permute")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    given.output.mkdir(parents=True, exist_ok=True)
    network = Network(given.config)
    config = network.config
    if given.old_import3d:
        config["run"]["use_old_import3d"] = True
    sources = list(given.mechanisms.glob("*.mod")) if given.mechanisms else []
    tables = [entry["edge_types_file"] for entry in config["networks"].get("edges", [])]
    if any("is_gap_junction" in table.read_text() for table in tables):
        sources.append(mod_files.GAP)
    if sources:
        neuron.load_mechanisms(str(mod_files.compiled(sources, given.cache or given.output)))

    h.dt, h.celsius = config["run"]["dt"], config["conditions"]["celsius"]
    switch_tables_off()
    tstop = given.tstop or config["run"]["tstop"]
    model = Model(network)
    h.CVode().cache_efficient(1)
    recorders = {
        name: Recorder(model, report)
        for name, report in config.get("reports", {}).items()
        if report["module"] == "membrane_report" and report.get("enabled", True)
    }
    times, gids = h.Vector(), h.Vector()
    model.context.spike_record(-1, times, gids)
    model.context.set_maxstep(10)
    if given.coreneuron is not None:
        from neuron import coreneuron

        coreneuron.enable, coreneuron.cell_permute = True, given.coreneuron
    h.finitialize(config["conditions"]["v_init"])
    started = time.perf_counter()
    model.context.psolve(tstop)
    seconds = time.perf_counter() - started

    spikes: Spikes = {}
    for fired, gid in sorted(zip(times, gids, strict=True)):
        node = network.nodes[int(gid)]
        spikes.setdefault(node["population"], []).append((fired, node["node_id"]))
    write_spikes(given.output / "spikes.h5", spikes)
    for name, recorder in recorders.items():
        recorder.write(given.output / f"{name}.h5", tstop)
    sections = [section for cell in model.cells.values() for section in cell.sections]
    summary = {
        "cells": len(model.cells) + len(model.point_cells),
        "sections": len(sections),
        "compartments": sum(section.nseg for section in sections),
        "spikes": len(times),
        "seconds": seconds,
    }
    (given.output / "summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main()
