"""Runs the partita command for the tests. ctest sets the PARTITA_ variables."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ["PARTITA_BUILD_DIR"])
REFERENCE = Path(os.environ["PARTITA_REFERENCE_DIR"])
RANKS = int(os.environ.get("PARTITA_RANKS", "1"))
PARTITA = BUILD / "bin" / "partita"
SKIPPED = 77
WASTE = "warning: (more threads than cores|idle devices)"


@dataclass
class Run:
    status: int
    output: str
    errors: str
    summary: dict

    @property
    def messages(self):
        """What partita said, without progress, the launcher's notes and warnings of the layout."""
        lines = [line for line in self.errors.splitlines() if line.startswith("partita: ")]
        return [line for line in lines if not re.search(f"%, |{WASTE}", line)]


def launch(program, *arguments, ranks=RANKS, env=None, timeout=240, **options):
    launcher = [os.environ["PARTITA_MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(
        [*launcher, program, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )


def skip_without_reference():
    if not (REFERENCE / "cg").is_dir():
        print(f"skipped: there is no reference data in {REFERENCE}")
        sys.exit(SKIPPED)


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.solution = self.folder / "x.mtx"

    def write(self, content, name="a.mtx"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def present_units(self):
        """An environment for each vector unit that this processor has."""
        units = [{"PARTITA_VECTOR_UNIT": name} for name in ("portable", "avx2", "avx512", "neon")]
        present = [env for env in units if self.partita("info", env=env).status == 0]
        self.assertIn(units[0], present)
        return present

    def partita(self, *arguments, **options):
        done = launch(PARTITA, *arguments, **options)
        return Run(done.returncode, done.stdout, done.stderr, {})

    def cg(self, *arguments, **options):
        summary = self.folder / "summary.json"
        summary.unlink(missing_ok=True)
        self.solution.unlink(missing_ok=True)
        run = self.partita("cg", *arguments, "-o", self.solution, "--json", summary, **options)
        run.summary = json.loads(summary.read_text()) if summary.exists() else {}
        return run

    def solve(self, *arguments, **options):
        run = self.cg(*arguments, **options)
        self.assertEqual(run.status, 0, run.errors)
        return run

    def assert_fails(self, run, status, *phrases):
        self.assertEqual(run.status, status, run.errors)
        self.assertEqual(len(run.messages), 1, run.errors)
        for phrase in phrases:
            self.assertIn(str(phrase), run.messages[0])
