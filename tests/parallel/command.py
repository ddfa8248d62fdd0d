"""Options, the summary and output files."""

import json
import os
import pty
import subprocess
import time
import unittest

from support import matrices
from support.command import PARTITA, RANKS, CommandTest


class Usage(CommandTest):
    def test_help_and_version_are_printed_once(self):
        for arguments, text in [
            (["--version"], "partita 0."),
            (["--help"], "usage:"),
            (["cg", "--help"], "--fixed-iterations"),
            (["info"], "vector unit"),
        ]:
            run = self.partita(*arguments)
            self.assertEqual((run.status, run.output.count(text), run.errors), (0, 1, ""))

    def test_wrong_usage_is_refused_by_name(self):
        grid = ["cg", "poisson7:4"]
        for arguments, text in [
            ([], "no command"),
            (["gc"], "'gc'"),
            (["cg"], "MATRIX"),
            ([*grid, "other"], "'other'"),
            ([*grid, "--rt", "1"], "'--rt'"),
            ([*grid, "--rtol"], "needs a value"),
            ([*grid, "--rtol=nan"], "'nan'"),
            ([*grid, "--max-it", "-1"], "'-1'"),
            ([*grid, "--format", "coo"], "auto|csr|ell"),
            ([*grid, "--threads", "0"], "--threads"),
            ([*grid, "--quiet=no"], "no value"),
            ([*grid, "--devices", "99"], "99 devices"),
            ([*grid, "--checkpoint-every", "1"], "--checkpoint FILE"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.partita(*arguments), 2, text)

    def test_threads_default_to_the_variable_and_else_to_the_ranks_own_cores(self):
        self.assertEqual(
            self.solve("poisson7:4", env={"OMP_NUM_THREADS": "3"}).summary["threads"], 3
        )
        if "OMP_NUM_THREADS" not in os.environ:
            share = max(1, len(os.sched_getaffinity(0)) // RANKS)
            self.assertIn(self.solve("poisson7:4").summary["threads"], range(1, share + 1))

    def test_a_wasteful_layout_gets_one_warning(self):
        cores = len(os.sched_getaffinity(0))
        devices = json.loads(self.partita("info", "--json", "/dev/stderr").errors)["node_devices"]
        run = self.solve("poisson7:4", "--threads", cores + 1, "--devices", 0)
        self.assertEqual(run.errors.count("idle devices" if devices else "threads than cores"), 1)
        run = self.solve("poisson7:4", "--threads", 1, "--devices", devices, ranks=1)
        self.assertEqual(run.errors, "")


class Output(CommandTest):
    def test_slow_reading_shows_progress(self):
        rows = 300_000
        text = f"%%MatrixMarket matrix coordinate real general\n{rows} {rows} {rows}\n"
        text += "".join(f"{k} {k} 1\n" for k in range(1, rows + 1))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
        with subprocess.Popen([PARTITA, "cg", "/dev/stdin"], **streams, text=True) as process:
            os.close(terminal)
            process.stdin.write(text[:-2_000_000])
            time.sleep(0.3)
            process.communicate(text[-2_000_000:])
        self.assertEqual(process.returncode, 0)
        self.assertRegex(os.read(screen, 4096).decode(), r"\[#+ +\] reading /dev/stdin")

    def test_the_summary_and_the_report(self):
        run = self.solve("poisson7:16", "--devices", 0, "--threads", 7, "--fixed-iterations", 10)
        expected = {"solver": "cg", "status": "ok", "ranks": RANKS, "threads": 7, "devices": 0}
        expected |= {
            "rows": 16**3,
            "nonzeros": 7 * 16**3 - 6 * 16**2,
            "iterations": 10,
            "format": "dia",
        }
        self.assertEqual({key: run.summary[key] for key in expected}, expected)
        self.assertRegex(run.summary["digest"], "^[0-9a-f]{32}$")
        self.assertIn(run.summary["digest"], run.output)
        self.assertLessEqual(
            {"setup", "run", "read", "convert", "transfer", "update"}, set(run.summary["seconds"])
        )
        self.assertEqual(
            run.summary["bytes"],
            {"to_device": 0, "from_device": 0, "mpi": 10 * 2 * (8 * 16**2 + 3 * 64)},
        )
        self.assertRegex(run.output, r"product_interior +\d+( +[\d.]+){3}\n")

    def test_quiet(self):
        run = self.solve("poisson7:4", "--quiet")
        self.assertEqual((run.output, run.errors), ("", ""))

    def test_a_solution_read_back_needs_no_iteration(self):
        first = self.solve("poisson27:40", "--devices", 0).summary
        self.assertLess(max(abs(value - 1) for value in matrices.read_vector(self.solution)), 1e-6)
        guess = self.write(self.solution.read_bytes(), "guess.mtx")
        second = self.solve("poisson27:40", "--guess", guess, "--devices", 0).summary
        self.assertEqual((second["iterations"], second["digest"]), (0, first["digest"]))

    def test_a_failed_run_keeps_the_older_solution(self):
        older, summary = self.write("older", "x"), self.folder / "s.json"
        run = self.partita("cg", "poisson7:8", "--max-it", 2, "-o", older, "--json", summary)
        self.assert_fails(run, 1, "limit of 2")
        self.assertEqual(json.loads(summary.read_text())["status"], "iteration_limit")
        self.assertEqual(
            (older.read_text(), sorted(self.folder.iterdir())), ("older", [summary, older])
        )

    def test_no_input_is_overwritten(self):
        text = matrices.market({(0, 0): 1.0})
        matrix, rhs = self.write(text), self.write(text, "b.mtx")
        for option in ["-o", "--json"]:
            for path in [matrix, rhs]:
                self.assert_fails(
                    self.partita("cg", matrix, "--rhs", rhs, option, path), 2, "overwrite"
                )
                self.assertEqual(path.read_text(), text)

    def test_the_summary_cannot_replace_the_solution(self):
        run = self.partita("cg", "poisson7:4", "-o", "x", "--json", "./x", cwd=self.folder)
        self.assert_fails(run, 2, "overwrite")

    def test_a_link_is_written_through(self):
        target = self.write("older", "target")
        link = self.folder / "link"
        link.symlink_to(target)
        self.assertEqual(self.partita("cg", "poisson7:4", "-o", link).status, 0)
        self.assertEqual((link.is_symlink(), len(matrices.read_vector(target))), (True, 64))

    def test_the_solution_can_go_to_standard_output(self):
        with open(self.solution, "wb") as file:
            subprocess.run(
                [PARTITA, "cg", "poisson7:4", "-o", "/dev/stdout"], stdout=file, check=True
            )
        self.assertRegex(self.solution.read_text(), r"^%%MatrixMarket.*\n64 1\n(\S+\n){64}matrix")

    def test_an_unwritable_file_is_found_before_reading(self):
        for option in ["-o", "--json"]:
            for path in [self.folder / "absent" / "x", self.folder]:
                self.assert_fails(
                    self.partita("cg", "absent.mtx", option, path), 1, path, "written"
                )

    def test_a_full_disk(self):
        for option in ["-o", "--json"]:
            self.assert_fails(self.partita("cg", "poisson7:8", option, "/dev/full"), 1, "No space")


if __name__ == "__main__":
    unittest.main()
