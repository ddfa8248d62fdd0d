"""A run that is stopped or killed anywhere, and restarted on another layout, ends the same."""

import contextlib
import itertools
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.command import PARTITA
from support.restarts import CASES, DATA, MOLECULES, STOPPED, RestartTest, content_of

KILLS = int(os.environ.get("PARTITA_KILLS", "3"))
# Ranks, threads and devices.
LAYOUTS = [(1, 1, 0), (3, 1, 0), (1, 2, 0), (1, 1, 0), (2, 2, 0), (1, 3, 0)]
if os.environ.get("PARTITA_DEVICES"):
    LAYOUTS = [(1, 1, 4), (1, 1, 0), (2, 1, 1), (1, 1, 1)]


def kill_session(leader):
    """The launcher gives each rank a process group of its own."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(entry.name)) == leader.pid:
                os.kill(int(entry.name), signal.SIGKILL)
    leader.wait()


class Restarts:
    def first_case(self):
        return next(iter(CASES[self.SOLVER]))

    def start(self, arguments, ranks):
        """Gives the process once it has saved for the first time. It saves after every step."""
        launcher = [os.environ["PARTITA_MPIEXEC"], "-n", ranks] if ranks > 1 else []
        saving = ["--checkpoint", self.saved, "--checkpoint-every", 0, "--quiet"]
        process = subprocess.Popen(
            [str(word) for word in (*launcher, PARTITA, *arguments, *saving)],
            cwd=self.place,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.addCleanup(kill_session, process)
        while not self.saved.exists():
            self.assertIn(process.poll(), (None, 0))
            time.sleep(0.001)
        return process

    def test_a_stop_after_every_step(self):
        for case in CASES[self.SOLVER]:
            with self.subTest(case):
                expected = self.outcome(self.go(*self.fresh(case), "--devices", 0))
                arguments, stops = self.fresh(case), 0
                for ranks, threads, devices in itertools.cycle(LAYOUTS):
                    layout = ["--threads", threads, "--devices", devices]
                    run = self.stop_soon(*arguments, *layout, ranks=ranks)
                    if run.status != STOPPED:
                        break
                    stops += 1
                    self.assertEqual(run.summary["status"], "stopped")
                    self.assertNotIn("lacks", run.errors)
                self.assert_same(run, expected)
                self.assertGreater(stops, 3)

    def test_kills(self):
        rng = random.Random(1)
        for case, kills in zip(CASES[self.SOLVER], (KILLS, KILLS // 5, KILLS // 5), strict=False):
            expected = self.outcome(self.go(*self.fresh(case)))
            process, started = self.start(self.fresh(case), 1), time.monotonic()
            self.assertEqual(process.wait(), 0)
            seconds = time.monotonic() - started
            for _ in range(kills):
                before, after = rng.sample([1, 2, 3], 2)
                arguments = self.fresh(case)
                process = self.start(arguments, before)
                time.sleep(rng.uniform(0, seconds))
                kill_session(process)
                again = ["--restart", self.saved, "--checkpoint", self.saved]
                self.assert_same(self.go(*arguments, *again, ranks=after), expected)
                self.assertEqual(list(self.folder.glob("*.part")), [])

    def test_the_checkpoints_of_version_1_open(self):
        """Their inputs are kept with them. Another maths library may change the last bits."""
        kept = DATA / "checkpoints/1" / self.SOLVER
        arguments = (kept / "arguments").read_text().split()
        ends = []
        for restart in [], ["--restart", "saved.h5"]:
            self.fresh(self.first_case())
            shutil.copytree(kept, self.place, dirs_exist_ok=True)
            run = self.go(*arguments, *restart, ranks=2)
            self.assertEqual(run.status, 0, run.errors)
            ends.append(self.result_of(run.summary))
        self.assertAlmostEqual(ends[1], ends[0], delta=1e-7 * abs(ends[0]))

    def refuse(self, *arguments):
        files = [path for path in self.place.rglob("*") if path.is_file()]
        before = [path.read_bytes() for path in files]
        run = self.go(*arguments, "--restart", self.saved, ranks=2)
        self.assert_fails(run, 2, self.saved, "another input")
        self.assertEqual([path.read_bytes() for path in files], before)

    def stopped(self, case):
        arguments = self.fresh(case)
        self.assertEqual(self.stop_soon(*arguments).status, STOPPED)
        return arguments

    def refuse_edit(self, case, name, old, new):
        arguments = self.stopped(case)
        text = (self.place / name).read_text()
        self.assertIn(old, text)
        (self.place / name).write_text(text.replace(old, new))
        self.refuse(*arguments)


class Cg(Restarts, RestartTest):
    SOLVER = "cg"

    def result_of(self, summary):
        return summary["least_eigenvalue"] + summary["iterations"]

    def test_another_input(self):
        arguments = self.stopped("jacobi")
        rhs = self.write("%%MatrixMarket matrix array real general\n729 1\n" + "1\n" * 729)
        for more in ["--pc", "none"], ["--rtol", 1e-7], ["--rhs", rhs], ["--guess", rhs]:
            self.refuse(*arguments, *more)
        self.refuse("cg", "poisson27:9", "--block-rows", 16)
        self.refuse("cg", "poisson7:8", "--block-rows", 16)

    def test_damage(self):
        arguments = self.stopped("jacobi")
        whole = self.saved.read_bytes()
        places = [0, 20, 36, 45, 60, 80, 511, 512, *range(600, len(whole), 997), len(whole) - 1]
        spoilt = [whole[:k] + bytes([whole[k] ^ 4]) + whole[k + 1 :] for k in places]
        for k, content in enumerate([*spoilt, b"", whole[:100], whole[:-1], whole + b"\0"]):
            self.saved.write_bytes(content)
            run = self.go(*arguments, "--restart", self.saved, ranks=1 if k % 8 else 3)
            self.assert_fails(run, 2, self.saved, "damaged")
        self.saved.write_bytes(whole.replace(b"version 1", b"version 2", 1))
        self.assert_fails(self.go(*arguments, "--restart", self.saved), 2, "version 2", "newer")
        for missing in "nowhere", ".":
            self.assert_fails(self.go(*arguments, "--restart", missing), 2, "cannot be read")

    def test_signals(self):
        self.fresh("jacobi")
        endless = ["cg", "poisson7:9", "--fixed-iterations", 10**12]
        for number, ranks in (signal.SIGUSR1, 1), (signal.SIGUSR1, 2), (signal.SIGTERM, 1):
            self.saved.unlink(missing_ok=True)
            process = self.start(endless, ranks)
            process.send_signal(number)
            self.assertEqual(process.wait(60), STOPPED)
            self.assertEqual(self.stop_soon(*endless).status, STOPPED)

    def test_options_that_do_not_fit(self):
        arguments = self.fresh("jacobi")
        self.assert_fails(self.go(*arguments, "--max-seconds", 1), 2, "--checkpoint FILE")
        self.assert_fails(self.go(*arguments, "--checkpoint", "x.mtx"), 2, "overwrite")
        for path in "no/folder", "/dev/null", ".":
            self.assert_fails(self.go(*arguments, "--checkpoint", path, ranks=2), 1, path)


class Md(Restarts, RestartTest):
    SOLVER = "md"

    def result_of(self, summary):
        return float(content_of(self.place / "log.lammps").split("energy ")[-1])

    def test_another_input(self):
        self.refuse_edit("liquid", "in.liquid", "run 0", "run 1")
        self.refuse_edit("molecules", "trimers.data", " atoms", "  atoms")
        self.refuse_edit("metal", "metal.eam.alloy", "\n", " \n")
        arguments = self.stopped("liquid")
        self.refuse(*arguments, "-var", "heat", 2)
        self.refuse("cg", "poisson7:4")

    def test_a_script_that_overwrites_its_data(self):
        """Going on twice from one checkpoint is as if the first had been killed at its end."""
        script = MOLECULES.replace("end.data", "trimers.data").replace("run 10", "run 2\nmass * 3")
        later = "write_data b.data\nrun 2\nclear\natom_style full\npair_style lj/cut/coul/cut 2\n"
        later += "bond_style harmonic\nangle_style cosine\n"
        later += "read_data b.data\nmass * 2\nwrite_data b.data\n"
        for text, is_possible in (script, True), (MOLECULES.split("run")[0] + later, False):
            arguments = self.fresh("molecules")
            (self.place / "in.molecules").write_text(text)
            self.assertEqual(self.stop_soon(*arguments).status, STOPPED)
            expected = self.outcome(self.go(*arguments, "--restart", self.saved))
            run = self.go(*arguments, "--restart", self.saved)
            if is_possible:
                self.assert_same(run, expected)
            else:
                self.assert_fails(run, 2, "b.data was written again")

    def test_a_later_restart_file_is_not_taken(self):
        arguments = self.fresh("molecules")
        later = "restart 2 r.*\nrun 4\nclear\nread_restart r.*\nrestart 2 r.*\nrun 2\n"
        (self.place / "in.molecules").write_text(MOLECULES.split("run")[0] + later)
        self.assertEqual(self.stop_soon(*arguments).status, STOPPED)
        self.assertEqual(self.go(*arguments, "--restart", self.saved).status, 0)
        self.assert_fails(
            self.go(*arguments, "--restart", self.saved), 2, "r.6 is not from this run"
        )

    def test_a_lost_file_is_warned_of(self):
        arguments = self.stopped("liquid")
        (self.place / "atoms.txt").unlink()
        run = self.go(*arguments, "--restart", self.saved)
        self.assertEqual(run.status, 0)
        self.assertIn("atoms.txt lacks", run.errors)


class Neuro(Restarts, RestartTest):
    SOLVER = "neuro"

    def result_of(self, summary):
        return summary["final_voltage"] + 1000 * summary["spikes"]

    def test_another_input(self):
        self.refuse_edit("channels", "config.json", '"amp": 1.0', '"amp": 1.1')
        self.refuse_edit("channels", "cell.swc", "\n", " \n")
        (mod,) = self.place.glob("mechanisms/**/*.mod")
        self.refuse_edit("channels", mod.relative_to(self.place), "\n", " \n")
        self.refuse(*self.stopped("channels")[:-1], 16)

    def test_files_that_have_traded_places(self):
        arguments = self.stopped("mixed")
        first, second = sorted(self.place.rglob("*.swc"))[:2]
        texts = first.read_text(), second.read_text()
        first.write_text(texts[1])
        second.write_text(texts[0])
        self.refuse(*arguments)


class Qmc(Restarts, RestartTest):
    SOLVER = "qmc"

    def result_of(self, summary):
        return sum(series["energy"] for series in summary["series"])

    def test_another_input(self):
        self.refuse_edit("dimer", "X.xml", "\n  ", "\n ")
        self.refuse(*self.stopped("crystal")[:-1], 8)

    def test_a_run_that_overwrites_its_walkers(self):
        arguments = self.fresh("crystal")
        path = self.place / "crystal.xml"
        text = path.read_text().replace('move="pbyp"', 'move="pbyp" checkpoint="1"')
        path.write_text(text)
        self.assertEqual(self.go(*arguments).status, 0)
        (stored,) = self.place.glob("*.config.h5")
        path.write_text(text.replace("<qmc ", f'<mcwalkerset fileroot="{stored.name}"/><qmc '))
        self.assertEqual(self.stop_soon(*arguments).status, STOPPED)
        expected = self.outcome(self.go(*arguments, "--restart", self.saved))
        self.assert_same(self.go(*arguments, "--restart", self.saved), expected)

    def test_seed_and_walkers_are_the_checkpoint_s(self):
        arguments = self.fresh("crystal")[:2]
        path = self.place / "crystal.xml"
        text = path.read_text().replace("total_walkers", "walkers_per_rank")
        path.write_text("\n".join(line for line in text.splitlines() if "<random" not in line))
        seed = self.stop_soon(*arguments, ranks=2).summary["seed"]
        run = self.go(*arguments, "--restart", self.saved, ranks=3)
        self.assertEqual(run.summary["series"][0]["walkers"], 18)
        self.assert_same(run, self.outcome(self.go(*arguments, "--seed", seed, ranks=2)))


if __name__ == "__main__":
    unittest.main()
