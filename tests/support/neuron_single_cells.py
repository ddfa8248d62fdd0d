"""neuron_single_cells RESULT TSTOP NA,DELAY,DURATION SWC...: what `partita neuro CELL.swc` does,
in NEURON. RESULT gets a list of summaries, each with its cell's spike times."""

import json
import sys
from pathlib import Path

from neuron import h

from peers.neuron_cells import Cell, switch_tables_off


def prepare(swc, pulse):
    cell = Cell(Path(swc))
    cell.divide(20)
    for section in cell.sections:
        section.insert("hh")
        # A section of no length is a short circuit with either Ra, but 100 costs NEURON's solver
        # most of its digits.
        section.Ra = 100 if section.L > 1e-6 else 1e10
    cell.clamp = h.IClamp(cell.soma(0.5))
    cell.clamp.amp, cell.clamp.delay, cell.clamp.dur = pulse
    cell.detector = h.NetCon(cell.soma(0.5)._ref_v, None, sec=cell.soma)
    cell.detector.threshold = -15
    cell.times = h.Vector()
    cell.detector.record(cell.times)
    return cell


def summary(cell):
    return {
        "sections": len(cell.sections),
        "compartments": sum(section.nseg for section in cell.sections),
        "length_um": sum(section.L for section in cell.sections),
        "area_um2": sum(place.area() for section in cell.sections for place in section),
        "final_voltage": cell.soma(0.5).v,
        "times": list(cell.times),
    }


def main(result, tstop, pulse, *files):
    switch_tables_off()
    cells = [prepare(swc, map(float, pulse.split(","))) for swc in files]
    h.finitialize(-65)
    for _ in range(round(float(tstop) / h.dt)):
        h.fadvance()
    Path(result).write_text(json.dumps(list(map(summary, cells))))


if __name__ == "__main__":
    main(*sys.argv[1:])
