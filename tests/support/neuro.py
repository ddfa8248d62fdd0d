"""Runs partita neuro, and compares what it writes with a peer's files."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from support.command import REFERENCE, CommandTest
from support.neuron_peer import run_neuron
from support.sonata import Output, steps

EXAMPLE = Path(__file__).resolve().parents[2] / "apps/examples/neuro/config.json"
LEGACY_CONSTANTS = {"NRNUNIT_USE_LEGACY": "1"}
# Reports are in single precision, which rounds to 6e-8 of a value.
REPORT_TOLERANCE = 1e-6


def shared(name):
    if not (REFERENCE / "neuro").is_dir():
        raise unittest.SkipTest(f"there is no reference data in {REFERENCE}")
    return REFERENCE / "neuro" / name


def allen_mechanisms():
    folder = os.environ.get("PARTITA_ALLEN_MECHANISMS_DIR")
    if not folder:
        raise unittest.SkipTest("PARTITA_ALLEN_MECHANISMS_DIR does not name the channel files")
    return ["--mechanisms", folder]


class NeuroTest(CommandTest):
    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def neuro(self, *arguments, **options):
        """A Run with the `folder` that it wrote; on one thread, unless the arguments say more."""
        folder = self.new_folder()
        summary = folder / "summary.json"
        defaults = {"--output-dir": folder / "output", "--threads": 1, "--json": summary}
        words = [word for pair in defaults.items() if pair[0] not in arguments for word in pair]
        run = self.partita("neuro", *arguments, *words, **options)
        run.summary = json.loads(summary.read_text()) if summary.exists() else {}
        run.folder = folder / "output"
        return run

    def simulate(self, *arguments, **options):
        run = self.neuro(*arguments, **options)
        self.assertEqual(run.status, 0, run.errors)
        output = Output(run.folder, run.summary)
        output.run = run
        return output

    def assert_same_steps(self, spikes, expected, dt):
        self.assertEqual(steps(spikes, dt), steps(expected, dt))

    def assert_same_report(self, report, expected, tolerance=REPORT_TOLERANCE):
        """The tolerance is a share of the largest value in a cell's trace."""
        self.assertEqual(report.keys(), expected.keys())
        for name, population in expected.items():
            self.assertEqual(report[name].cells.keys(), population.cells.keys())
            for ours, theirs in zip(report[name].time, population.time, strict=True):
                self.assertAlmostEqual(ours, theirs)
            for node, theirs in population.cells.items():
                ours, where = report[name].cells[node], f"node {node} of {name}"
                self.assertEqual(ours.sections, theirs.sections, where)
                for position, wanted in zip(ours.positions, theirs.positions, strict=True):
                    self.assertAlmostEqual(position, wanted, 6, where)
                self.assertEqual(ours.data.shape, theirs.data.shape, where)
                error = abs(ours.data - theirs.data).max()
                self.assertLessEqual(error, tolerance * abs(theirs.data).max(), where)

    def compare_with_neuron(self, config):
        """Counts, spikes and every report. Returns NEURON's Output."""
        theirs = run_neuron(config, output=self.new_folder())
        ours = self.simulate(config)
        for key in "cells", "sections", "compartments":
            self.assertEqual(ours.summary[key], theirs.summary[key], key)
        given = json.loads(config.read_text())
        self.assertTrue(theirs.spikes())
        self.assert_same_steps(ours.spikes(), theirs.spikes(), given["run"]["dt"])
        self.assertEqual(ours.summary["spikes"], theirs.summary["spikes"])
        for name, report in given["reports"].items():
            with self.subTest(report=name):
                if report.get("enabled", True):
                    self.assert_same_report(ours.report(name), theirs.report(name))
                else:
                    self.assertFalse((ours.folder / f"{name}.h5").exists())
        return theirs
