"""Runs a SONATA config in NEURON, in a process of its own."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import BENCH
from support.sonata import Output

HAVE_NEURON = importlib.util.find_spec("neuron") is not None


def run_python(*arguments, env=None):
    """Returns standard output. Skips the test if the peer is missing."""
    if not HAVE_NEURON:
        raise unittest.SkipTest(f"{sys.executable} has no NEURON")
    paths = os.pathsep.join(map(str, [BENCH, Path(__file__).parents[1]]))
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": paths, "NEURON_MODULE_OPTIONS": "-nogui", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if "nrnmech_makefile: No such file" in done.stderr:
        raise unittest.SkipTest("Debian 12's nrnivmodl cannot compile; use PyPI's NEURON")
    if done.returncode != 0:
        raise RuntimeError(f"NEURON failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def run_neuron(config, mechanisms=None, tstop=None, env=None, output=None):
    """Returns its Output, with reports in double precision, by default beside the config.

    mechanisms is a folder of .mod files, by default those that Circuit.mechanism wrote. They are
    compiled once into PARTITA_CACHE_DIR.
    """
    output = output or Path(tempfile.mkdtemp(prefix="neuron", dir=config.parent))
    options = {
        "--mechanisms": mechanisms or config.parent / "mechanisms" / "modfiles",
        "--cache": os.environ.get("PARTITA_CACHE_DIR"),
        "--tstop": tstop,
    }
    words = [word for option in options.items() if option[1] for word in option]
    run_python("-m", "peers.neuron_run", config, output, *words, env=env)
    return Output(output, json.loads((output / "summary.json").read_text()))
