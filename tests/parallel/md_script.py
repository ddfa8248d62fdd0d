"""The command line, the log, and what happens to wrong scripts and to runs that go wrong."""

import math
import re
import unittest

from support.command import RANKS
from support.lammps import (
    MOLECULES,
    ScriptTest,
    chains,
    crystal,
    join,
    made_up_metal,
    thermo_tables,
    with_all_digits,
)

CRYSTAL = crystal()
SHORT = join(CRYSTAL, "fix move all nve\nrun 20")
EMPTY_BOX = "region box block 0 10 0 10 0 10\ncreate_box 2 box\n"
PAIR = "mass * 1.0\npair_style lj/cut 2.5\npair_coeff * * 1.0 1.0\n"


def line_of(text, phrase):
    return text[: text.index(phrase)].count("\n") + 1


class CommandLine(ScriptTest):
    def test_the_summary_and_the_table(self):
        script = join(SHORT, "neigh_modify every 10 check no\nrun 30")
        run = self.simulate(script, "--threads", 2, "--devices", 0)
        expected = {"solver": "md", "status": "ok", "ranks": RANKS, "threads": 2, "devices": 0}
        expected |= {"atoms": 256, "steps": 50}
        self.assertEqual({key: run.summary[key] for key in expected}, expected)
        self.assertGreaterEqual(run.summary["neighbor_builds"], 3)
        self.assertLessEqual({"setup", "run"}, set(run.summary["seconds"]))
        self.assertLessEqual({"to_device", "from_device", "mpi"}, set(run.summary["bytes"]))
        self.assertEqual([table["Step"] for table in run.tables], [[0, 20], [20, 40, 50]])
        self.assertEqual(
            run.tables[0].columns, ["Step", "Temp", "E_pair", "E_mol", "TotEng", "Press"]
        )

    def test_help_is_printed_once(self):
        run = self.partita("md", "--help")
        self.assertEqual((run.status, run.output.count("usage:"), run.errors), (0, 1, ""))

    def test_variables_take_one_value_or_several(self):
        script = 'variable a index 0\nprint "@ $a ${list}"\nnext list\nprint "@ ${list}"\n'
        folder = self.stage(script, {})
        run = self.md_in(folder, "-v", "list", "x", "y", "-var", "a", "-1.5", "-i", "in.test")
        self.assertEqual((run.status, run.printed), (0, ["-1.5 x", "y"]), run.errors)

    def test_a_script_on_standard_input(self):
        piped = self.md_in(self.stage("", {}), input=SHORT)
        self.assertEqual(piped.status, 0, piped.errors)
        self.assertEqual(piped.summary["digest"], self.simulate(SHORT).summary["digest"])

    def test_the_log_holds_the_tables(self):
        for flags, name in [([], "log.lammps"), (["-log", "a"], "a"), (["-l", "none"], None)]:
            with self.subTest(flags):
                run = self.simulate(SHORT, *flags)
                written = {path.name for path in run.folder.iterdir()}
                self.assertEqual(written - {"in.test", "summary.json"}, {name} - {None})
                self.assertEqual(len(run.tables), 1)
                if name:
                    self.assertEqual(thermo_tables(run.read(name)), run.tables)

    def test_the_log_command_starts_another_file(self):
        run = self.simulate('print "@ one"\nlog two.log\nprint "@ two"\n', "-echo", "none")
        logs = [run.read("log.lammps"), run.read("two.log")]
        found = [("@ one" in log, "@ two" in log) for log in logs]
        self.assertEqual(found, [(True, False), (False, True)])

    def test_the_screen_goes_to_a_file_or_nowhere(self):
        for name in ("none", "screen.txt"):
            run = self.simulate(SHORT, "-screen", name)
            self.assertEqual(run.output, "")
            self.assertEqual(len(thermo_tables(run.read("log.lammps"))), 1)
        self.assertEqual(len(thermo_tables(run.read("screen.txt"))), 1)

    def test_commands_are_echoed_where_asked(self):
        places = {"none": (0, 0), "screen": (1, 0), "log": (0, 1), "both": (1, 1), None: (0, 1)}
        for word, expected in places.items():
            with self.subTest(word):
                run = self.simulate("timestep 0.125\n", *(["-echo", word] if word else []))
                texts = (run.output, run.read("log.lammps"))
                self.assertEqual(tuple(text.count("timestep 0.125") for text in texts), expected)

    def test_hints_change_no_digest(self):
        expected = self.simulate(SHORT).summary["digest"]
        hints = "balance 1.0 shift x 5 1.1\nfix even all balance 5 1.0 shift xyz 5 1.1\n"
        hints += "comm_style tiled\ncomm_modify cutoff 5.0\nneigh_modify one 500 binsize 1.0\n"
        suffixes = ("opt", "omp", "gpu", "kk", "intel")
        for script, flags in [
            (SHORT, ["-sf", "gpu", "-pk", "gpu", "1", "split", "0.5"]),
            ("package omp 2\nsuffix omp\nnewton off\nprocessors * 1 1\n" + SHORT, []),
            ("atom_modify sort 5 1.0\n" + SHORT.replace("run ", hints + "run "), []),
            (SHORT.replace("nve", "nve/kk"), ["-sf", "opt"]),
            *((SHORT.replace("lj/cut", f"lj/cut/{suffix}"), []) for suffix in suffixes),
        ]:
            with self.subTest(script=set(script.split()) - set(SHORT.split()), flags=flags):
                self.assertEqual(self.simulate(script, *flags).summary["digest"], expected)

    def test_wrong_usage_is_refused_by_name(self):
        for flags, phrase in [
            (["-partition", "2x1"], "-partition"),
            (["-echo", "loud"], "loud"),
            (["--host-share", "-0.5"], "--host-share"),
            (["--host-share", "1.5"], "--host-share"),
        ]:
            with self.subTest(flags):
                self.assert_fails(self.md(SHORT, *flags), 2, phrase)
        self.assert_fails(self.md_in(self.folder, "-in", "absent.in"), 2, "absent.in")


class Accepted(ScriptTest):
    """Scripts that the check before the first step must let pass. Each prints 5 in lmp of
    22 Jul 2025."""

    def test_what_only_a_run_can_tell(self):
        for lines in [
            'if "$(step) > 0" then "jump SELF on"|include absent|label on|variable z equal 5',
            'variable i loop 500|label top|if "$i == 300" then "variable z equal 5" "jump SELF on"'
            "|next i|jump SELF top|dead code|label on",
            "jump SELF main|label part|variable z equal 5|jump SELF on|label main"
            '|if "$(step) > 0" then "jump SELF part"|label on',
            "variable n equal step|variable a$n equal 5|variable z equal ${a20}",
            'echo none|log made.in|print "variable z equal 5"|log none|include made.in',
            "variable z index 4 5|next z|jump end.in|dead code",
            "variable i loop -5 2|variable z equal -v_i",
            "variable z equal ramp(5,9)",
            "group $(step) type 1|velocity 20 scale 1.0|variable z equal 5",
            "variable n equal step|fix f$n all nve|unfix f20|variable z equal 5",
            "variable\u00a0z equal \u201c7 \u2212 2\u201d",
        ]:
            with self.subTest(lines):
                end = 'print "@ $z"\n'
                script = join(SHORT, lines.replace("|", "\n"), end)
                self.assertEqual(self.simulate(script, files={"end.in": end}).printed, ["5"])


class Refusals(ScriptTest):
    def assert_refused(self, before, line, *phrases, after="", files=None):
        with self.subTest(line):
            run = self.md(before + line + "\n" + after, files=files)
            self.assert_fails(run, 2, f"in.test:{before.count(chr(10)) + 1}:", *phrases)
            self.assertNotIn("Step", run.output)

    def test_a_typo_at_the_end_costs_no_run(self):
        for line, word in [
            ("rnu 10", "rnu"),
            ("pair_style lj/cot 2.5", "lj/cot"),
            ("fix a all nvx", "nvx"),
            ("compute a all tmep", "tmep"),
            ("dump a all costum 10 a.dump id", "costum"),
            ("thermo_style custom step prses", "prses"),
            ("neigh_modify dealy 5", "dealy"),
            ("unfix mvoe", "mvoe"),
            ("velocity lfet scale 1.0", "lfet"),
            ("set region right type 1", "right"),
            ("undump move", "move"),
        ]:
            self.assert_refused(SHORT, line, word)

    def test_check_lists_every_fault_and_runs_nothing(self):
        faults = ["kspace_style pppm 1e-4", "fix a all shake 1", "compute b all voronoi/atom"]
        faults += ["velocity all create 1 5 rigid a", "variable c equal inertia(all,xx)"]
        before = join(SHORT, "write_data early.data")
        run = self.md(join(before, *faults, "unfix a\nrun 10"), "--check")
        self.assertEqual(run.status, 2)
        first = before.count("\n") + 1
        for line, word in enumerate(
            ["kspace_style", "shake", "voronoi", "rigid", "inertia"], first
        ):
            self.assertEqual(
                len(re.findall(f"in.test:{line}: .*{word}", run.errors)), 1, run.errors
            )
        self.assertNotIn(f"in.test:{first + len(faults)}:", run.errors)
        run = self.simulate(before, "--check")
        self.assertEqual(run.output, "All commands are supported.\n")
        self.assertEqual({path.name for path in run.folder.iterdir()}, {"in.test", "summary.json"})

    def test_a_typo_behind_loops_and_results_costs_no_run(self):
        for before in [
            "variable length equal $(lx)",
            'label top\nrun 1\nif "$(step) < 23" then "jump SELF top"',
            'label top\nrun 1\nif "$(step) > 23" then "jump SELF end"\njump SELF top\nlabel end',
            "variable i loop 1000\nlabel top\nrun 1\nnext i\njump SELF top",
        ]:
            self.assert_refused(join(SHORT, before), "print ${lenght}", "lenght")
        loop = join(SHORT, "variable s index lj/cut lj/cot\nlabel top")
        self.assert_refused(loop, "pair_style $s 2.5", "lj/cot", after="next s\njump SELF top\n")

    def test_a_typo_that_may_not_be_reached_is_announced(self):
        for condition, status in [("$(step) > 20", 0), ("$(step) == 20", 2)]:
            run = self.md(join(SHORT, f'if "{condition}" then "rnu 10"'))
            self.assertEqual((run.status, len(run.tables)), (status, 1))
            self.assertRegex(run.messages[0], r"warning: in.test:\d+: .*rnu")

    def test_unsupported_words_are_named(self):
        for line, word in [
            ("kspace_style pppm 1e-4", "kspace_style"),
            ("pair_style reaxff NULL", "reaxff"),
            ("fix a all rigid single", "rigid"),
            ("compute a all voronoi/atom", "voronoi/atom"),
            ("run_style respa 2 2", "respa"),
            ("min_style hftn", "hftn"),
            ("velocity all create 1.0 5 colour red", "colour"),
            ("fix a all npt temp 1 1 0.1 iso 1 1 1 colour red", "colour"),
        ]:
            self.assert_refused(CRYSTAL, line, word)
        self.assert_refused("", "units electron", "electron")
        self.assert_refused("", "atom_style ellipsoid", "ellipsoid")

    def test_shell_is_not_run(self):
        for line in ["shell mkdir made", 'if "1 > 0" then "shell mkdir made"']:
            run = self.md(line + "\n")
            self.assert_fails(run, 2, "in.test:1:", "shell")
            self.assertFalse((run.folder / "made").exists())

    def test_bad_numbers(self):
        for line, word in [
            ("timestep 0.0o5", "0.0o5"),
            ("timestep nan", "nan"),
            ("run 1.5", "1.5"),
            ("run -1", "-1"),
            ("run 99999999999999999999", "99999999999999999999"),
            ("mass 1 -2.0", "-2"),
            ("mass 3 1.0", "3"),
            ("pair_coeff 1 1 1.0 1e999", "1e999"),
            ("neighbor -0.3 bin", "-0.3"),
            ("neigh_modify every 0", "every"),
            ("dump a all atom 0 a.dump", "0"),
            ("velocity all create 1.0 0", "0"),
        ]:
            self.assert_refused(CRYSTAL, line, word)

    def test_missing_arguments(self):
        for line in ["run", "pair_coeff 1 1 1.0", "region a block 0 1 0 1", "fix a all"]:
            self.assert_refused(CRYSTAL, line)

    def test_names_that_do_not_exist(self):
        for line in [
            "fix a absent nve",
            "group a region absent",
            "unfix absent",
            "include absent",
            "print ${absent}",
            "print $(v_absent+1)",
            "print $(absent(1))",
        ]:
            self.assert_refused(CRYSTAL, line, "absent")
        self.assert_refused("", "read_data absent.data", "absent.data")

    def test_broken_syntax(self):
        for line in ['print "open', "print $(1+", "print $(1+*2)", "print $(1/0)", "print ${a"]:
            self.assert_refused("\n# A comment\n", line)

    def test_commands_out_of_order(self):
        for line in ["run 0", "create_atoms 1 box", "mass 1 1.0"]:
            self.assert_refused("units lj\n", line)
        for line in ["units metal", "dimension 2", "create_box 1 box"]:
            self.assert_refused(CRYSTAL, line)

    def test_missing_coeffs_and_masses(self):
        atoms = EMPTY_BOX + "create_atoms 1 single 1 1 1\npair_style lj/cut 2.5\n"
        self.assert_refused(atoms + "mass * 1.0\npair_coeff 1 1 1 1\n", "run 0", "pair_coeff")
        self.assert_refused(atoms + "mass 1 1.0\npair_coeff * * 1 1\n", "run 0", "mass")
        for command in ("bond_coeff", "angle_coeff"):
            script = MOLECULES.replace(f"{command} 2", "#")
            self.assert_refused(script, "run 0", command, files={"chains.data": chains()})

    def test_endless_recursion(self):
        self.assert_refused("", "include in.test", "include")
        run = self.md("variable a equal v_b+1\nvariable b equal 2*v_a\nprint $a\n")
        self.assert_fails(run, 2, "in.test:3:")

    def test_an_included_files_own_line_is_named(self):
        run = self.md("\ninclude part.in\n", files={"part.in": "units lj\n\nunts lj\n"})
        self.assert_fails(run, 2, "part.in:3:", "unts")

    def test_broken_data_files(self):
        data = chains()
        lines = data.splitlines()
        for name, offset, column, word in [
            ("Atoms # full", 40, 2, "3"),
            ("Atoms # full", 41, 4, "1.0.0"),
            ("Atoms # full", 190, 5, "nan"),
            ("Atoms # full", 100, 0, "0"),
            ("Velocities", 7, 0, "999"),
            ("Velocities", 9, 0, lines[lines.index("Velocities") + 2].split()[0]),
            ("Bonds", 20, 3, "999"),
            ("Bonds", 21, 1, "7"),
            ("Angles", 100, 4, "999"),
            ("Masses", 2, 1, "-1.0"),
            ("Velocities", 0, 0, "Speeds"),
        ]:
            with self.subTest(name, word=word):
                place = lines.index(name) + offset
                words = lines[place].split()
                words[column] = word
                broken = "\n".join([*lines[:place], " ".join(words), *lines[place + 1 :]]) + "\n"
                run = self.md(MOLECULES + "run 0\n", files={"chains.data": broken})
                self.assert_fails(run, 2, f"chains.data:{place + 1}:")

        first = lines.index("Atoms # full") + 2
        for what, broken in {
            "empty": "",
            "cut short": data[: len(data) // 3],
            "an id twice": data.replace(lines[first + 150], lines[first]),
            "another style": chains("atomic"),
            "a box inside out": data.replace("0 7.2 xlo", "7.2 0 xlo"),
            "not text": bytes(range(256)) * 20,
        }.items():
            with self.subTest(what):
                run = self.md(MOLECULES + "run 0\n", files={"chains.data": broken})
                self.assert_fails(run, 2, "chains.data")

    def test_files_that_lmp_would_misread_give_a_warning(self):
        script, files = made_up_metal()
        lines = files["metal.eam"].splitlines(keepends=True)
        run = self.simulate(script, files={"metal.eam": "".join(lines[:9] + lines[8:])})
        self.assertIn(f"warning: metal.eam:{len(lines) + 1}:", run.errors)
        run = self.simulate(MOLECULES, files={"chains.data": chains().replace("0 6.0 ylo", "#")})
        self.assertIn("warning: chains.data has no line 'ylo yhi'", run.errors)

    def test_broken_potential_files(self):
        script, files = made_up_metal()
        self.simulate(script + "run 0\n", files=files)
        lines = files["metal.eam"].splitlines(keepends=True)
        for broken, phrase in [
            ([*lines[:2], "100 0.1 -5 0.02 2.5\n", *lines[3:]], "metal.eam:3:"),
            ([*lines[:30], "1.0 2.0 three 4.0 5.0\n", *lines[31:]], "metal.eam:31:"),
            (lines[:40], "metal.eam:4"),
        ]:
            with self.subTest(phrase):
                run = self.md(script + "run 0\n", files={"metal.eam": "".join(broken)})
                self.assert_fails(run, 2, phrase)
        where = f"in.test:{line_of(script, 'pair_coeff')}:"
        self.assert_fails(self.md(script + "run 0\n"), 2, where, "metal.eam")


class Failures(ScriptTest):
    # The second atom passes x = 10 during step 13, and a rebuild follows every step.
    ESCAPE = join(
        "boundary f p p",
        EMPTY_BOX,
        PAIR,
        """
        create_atoms 1 single 1 1 1
        create_atoms 2 single 7.5 5 5
        group fast type 2
        velocity fast set 40.0 0.0 0.0
        fix move all nve
        thermo_style custom step atoms
        """,
    )
    # Every atom is 0.02 from another. Without the hole, symmetry holds a minimiser on a saddle.
    OVERLAP = join("""
        lattice bcc 0.4
        region box block 0 5 0 5 0 5
        create_box 1 box
        create_atoms 1 box
        lattice bcc 0.4 origin 0.01 0.005 0.003
        create_atoms 1 box
        region hole sphere 2.1 2.2 2.35 0.9
        delete_atoms region hole
        mass 1 1.0
        velocity all create 0.1 7
        thermo_style custom step atoms pe
        """)

    def test_a_lost_atom_is_named(self):
        run = self.md(self.ESCAPE + "run 50\n")
        self.assert_fails(run, 1, "atom 2", "step 13")
        self.assertNotEqual(run.summary["status"], "ok")

    def test_lost_atoms_may_be_allowed(self):
        for word in ("ignore", "warn"):
            with self.subTest(word):
                run = self.simulate(self.ESCAPE + f"thermo_modify lost {word}\nrun 50\n")
                self.assertEqual((run.tables[0]["Atoms"], run.summary["atoms"]), ([2, 1], 1))
                self.assertEqual("warning: atom" in run.errors, word == "warn", run.errors)

    def test_two_atoms_in_one_place(self):
        run = self.md(EMPTY_BOX + PAIR + "create_atoms 1 single 1 1 1\n" * 2 + "run 5\n")
        self.assert_fails(run, 1)

    def test_a_bond_that_is_broken_at_the_last_step(self):
        data = join("""
            two beads, more than twice the limit of their spring apart

            2 atoms
            1 bonds
            1 atom types
            1 bond types
            0 10 xlo xhi
            0 10 ylo yhi
            0 10 zlo zhi

            Atoms

            1 1 1 1.0 1.0 1.0
            2 1 1 4.2 1.0 1.0

            Bonds

            1 1 1 2
            """)
        script = "atom_style bond\nread_data two.data\nmass 1 1\nbond_style fene\n"
        run = self.md(script + "bond_coeff 1 30 1.5 1 1\nrun 0\n", files={"two.data": data})
        self.assert_fails(run, 1, "atom 1 ", "bond")

    def test_a_cutoff_in_the_wrong_unit(self):
        run = self.md(join(CRYSTAL, "pair_coeff * * 1.0 1.0 250", "run 1"))
        self.assert_fails(run, 2, "neighbours")

    def test_outputs_that_cannot_be_written(self):
        for line in [
            "dump a all atom 5 absent/file",
            "write_data absent/file",
            "log absent/file",
            "fix a all ave/time 1 1 5 c_thermo_temp file absent/file",
        ]:
            with self.subTest(line):
                self.assert_fails(self.md(join(CRYSTAL, line, "run 5")), 1, "absent/file")

    def test_minimize_relaxes_an_overlapping_start(self):
        run = self.simulate(with_all_digits(join(self.OVERLAP, PAIR, "minimize 0 1e-3 300 3000")))
        energies = run.tables[0]["PotEng"]
        # The close pairs outweigh all others.
        distance = 5 ** (1 / 3) * math.hypot(0.01, 0.005, 0.003)
        self.assert_near(energies[0], 2 * (distance**-12 - distance**-6), 1e-9)
        self.assertLess(energies[-1], -4)
        self.assertIn("resolved only to", run.errors)

    def test_soft_relaxes_an_overlapping_start(self):
        push = """
            pair_style soft 1.12
            pair_coeff * * 0.0
            variable a equal ramp(1,100)
            fix push all adapt 1 pair soft a * * v_a
            fix move all nve
            fix bath all langevin 0.1 0.1 0.5 3
            run 500
            unfix push
            """
        run = self.simulate(join(self.OVERLAP, push, PAIR, "run 100"))
        self.assertLess(max(run.tables[1]["PotEng"]), -3)
        self.assertNotIn("resolved only to", run.errors)


class FewAtoms(ScriptTest):
    def test_more_ranks_than_atoms(self):
        atoms = "create_atoms 1 single 0.4 5 5\ncreate_atoms 1 single 9.2 5 5"
        thermo = "thermo_style custom step pe etotal\nthermo_modify norm no"
        script = with_all_digits(join(EMPTY_BOX, PAIR, atoms, thermo, "fix 1 all nve\nrun 100"))
        run = self.simulate(script, "--threads", 2, ranks=RANKS + 2)
        energy = 4 * (1.2**-12 - 1.2**-6)
        self.assert_near(run.tables[0]["PotEng"][0], energy, 1e-10)
        self.assert_near(run.tables[0]["TotEng"][-1], energy, 1e-3)
        self.assertEqual(run.summary["digest"], self.simulate(script, ranks=1).summary["digest"])

    def test_no_atoms(self):
        lines = "fix move all nve\ndump a all atom 5 a.dump\nthermo_style custom step atoms pe"
        run = self.simulate(join(EMPTY_BOX, PAIR, lines, "run 5"))
        self.assertEqual(run.tables[0].rows, [[0, 0, 0], [5, 0, 0]])
        self.assertEqual(run.read("a.dump").count("ITEM: TIMESTEP"), 2)


if __name__ == "__main__":
    unittest.main()
