"""Unchanged PETSc programs with -ksp_type partita, against the same with PETSc's own cg."""

import math
import re
import unittest

from support.command import BUILD, RANKS, CommandTest, launch

PLUGIN = BUILD / "lib/libpartita_petsc.so"


class PluginTest(CommandTest):
    def output(self, solver, options, program="petsc_program", **more):
        arguments = ["-dll_append", PLUGIN, "-ksp_type", solver, *options.split()]
        done = launch(BUILD / "bin" / program, *arguments, **more)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def compare(self, options, own_options=""):
        """Reasons, iterations, solutions and the first monitors' lines. Gives partita's output."""
        theirs = self.output("cg", f"{options} -ksp_monitor")
        ours = self.output("partita", f"{options} {own_options} -ksp_monitor -ksp_view")
        solves = [re.findall(r"^solved (\w+) (\d+) (\S+)", text, re.M) for text in (ours, theirs)]
        self.assertTrue(solves[0])
        for own, other in zip(*solves, strict=True):
            self.assertEqual(own[0], other[0])
            self.assertAlmostEqual(int(own[1]), int(other[1]), delta=0.03 * int(other[1]))
            self.assertTrue(math.isclose(float(own[2]), float(other[2]), rel_tol=1e-5), solves)
        early = [re.findall(r"^ +[0-4] KSP (.*)", text, re.M) for text in (ours, theirs)]
        numbers = [re.findall(r"\d\.\d+e.\d+", " ".join(lines)) for lines in early]
        for own, other in zip(*numbers, strict=True):
            self.assertTrue(math.isclose(float(own), float(other), rel_tol=1e-7), (own, other))
        return ours

    def compare_each(self, phrase, *all_options):
        for options in all_options:
            with self.subTest(options):
                self.assertIn(phrase, self.compare(options))


class Plugin(PluginTest):
    def test_norms_guesses_and_monitors(self):
        self.compare_each(
            "inside partita",
            "-pc_type jacobi -ksp_monitor_true_residual",
            "-pc_type none -ksp_norm_type natural -ksp_initial_guess_nonzero",
            "-pc_type jacobi -pc_jacobi_type rowmax -ksp_norm_type natural -case tiny",
            "-pc_type jacobi -ksp_norm_type unpreconditioned -ksp_rtol 1e-9 -case lopsided",
            "-pc_type jacobi -ksp_norm_type none -ksp_max_it 9",
            "-pc_type jacobi -case other -ksp_check_norm_iteration 4",
            "-pc_type partita -ksp_initial_guess_nonzero -case tiny",
        )

    def test_reasons(self):
        for reason, options in {
            "DIVERGED_ITS": "-ksp_max_it 5",
            "CONVERGED_ATOL": "-ksp_atol 1e-2 -ksp_rtol 0",
            "CONVERGED_ATOL 0": "-case zero",
            "CONVERGED_RTOL": "-case negative",
            "DIVERGED_DTOL": "-ksp_divtol 1.5",
            "DIVERGED_INDEFINITE_MAT": "-case indefinite",
            "DIVERGED_NANORINF": "-case nan",
        }.items():
            self.compare_each(f"solved {reason}", f"-pc_type jacobi {options}")

    def test_other_preconditioners_go_through_petsc(self):
        self.compare_each(
            "through PETSc",
            "-ksp_monitor_true_residual",
            "-pc_type sor -ksp_norm_type unpreconditioned -case tiny",
            "-pc_type sor -case indefinite",
            "-pc_type partita -case other",
            "-pc_type jacobi -case singular,function",
        )

    def test_null_spaces(self):
        self.compare_each(
            "inside partita",
            "-pc_type jacobi -case singular",
            "-pc_type partita -case singular",
            "-pc_type partita -case singular,near",
        )

    def test_block_and_sliced_formats_are_converted(self):
        forms = "baij -mat_block_size 2", "sbaij", "sbaij -mat_block_size 4", "sell"
        self.compare_each("inside partita", *(f"-pc_type jacobi -mat_type {f}" for f in forms))

    def test_what_it_cannot_take_goes_to_petsc_s_cg(self):
        self.compare_each(
            "handed to PETSc's cg",
            "-pc_type jacobi -case shell",
            "-pc_type partita -case shell",
            "-pc_type jacobi -case transpose",
            "-pc_type none -case infinite",
            "-pc_type jacobi -ksp_view_singularvalues",
        )

    def test_the_set_up_is_kept_while_the_matrix_is(self):
        for pc in "jacobi", "partita":
            counts = re.findall(r"set-ups=(\d).*=(\d)", self.compare(f"-pc_type {pc} -case again"))
            self.assertEqual(counts, [("1", "0"), ("1", "0"), ("1", "1"), ("2", "1")])
        # With so stale a preconditioner, each later iteration multiplies rounding errors by 100.
        self.compare("-pc_type partita -case again -ksp_reuse_preconditioner -ksp_max_it 5")

    def test_the_pipelined_method(self):
        for options in "-pc_type jacobi", "-pc_type sor", "-pc_type partita -case singular":
            self.assertIn("pipelined", self.compare(options, "-ksp_partita_pipelined"))

    def test_the_multigrid_under_petsc_s_solvers(self):
        for solver, options in ("gmres", ""), ("cg", "-case negative"), ("cg", "-mat_type sbaij"):
            text = self.output(solver, f"-pc_type partita -ksp_view {options}")
            self.assertRegex(text, r"levels=[2-9]")
            self.assertLess(int(re.search(r"solved CONVERGED_RTOL (\d+)", text)[1]), 15)

    def test_the_multigrid_fails_softly_on_entries_that_are_not_finite(self):
        self.assertIn(
            "DIVERGED_PC_FAILED", self.output("partita", "-pc_type partita -case infinite")
        )

    def test_as_the_solver_of_each_block(self):
        options = "-pc_type bjacobi -sub_pc_type partita -sub_ksp_type"
        texts = (self.output("fgmres", f"{options} {inner}") for inner in ("partita", "cg"))
        self.assertEqual(*(re.search(r"solved CONVERGED_RTOL (\d+)", text)[1] for text in texts))

    def test_it_brings_no_other_library(self):
        needed = launch("readelf", "-d", PLUGIN, ranks=1).stdout
        self.assertIn("libpetsc", needed)
        self.assertNotRegex(needed, "NEEDED.*(hdf5|expat|fftw|jansson|lapack|libpartita)")


class Tutorials(PluginTest):
    def test_iterations(self):
        for program, size in ("petsc_ex2", "-m 70 -n 90"), ("petsc_ex45", "-da_refine 2"):
            if not (BUILD / "bin" / program).exists():
                self.skipTest("PETSc's examples are not installed")
            for pc in "", "-pc_type jacobi", "-pc_type none", "-pc_type partita":
                with self.subTest(program, pc=pc):
                    options = f"{size} {pc} -ksp_converged_reason"
                    texts = (self.output(each, options, program) for each in ("partita", "cg"))
                    ours, theirs = (int(re.search(r"RTOL iterations (\d+)", t)[1]) for t in texts)
                    self.assertAlmostEqual(ours, theirs, delta=0.03 * theirs)


class Layouts(PluginTest):
    def test_the_iterates_keep_their_bits(self):
        devices = (
            2 if "PT_HAVE_HOST_DEVICES 1" in (BUILD / "include/partita/config.h").read_text() else 0
        )
        for pc in "jacobi", "partita":
            options = f"-pc_type {pc} -ksp_view_solution ::ascii_matlab"
            alone = self.output("partita", f"{options} -partita_devices 0", ranks=1)
            spread = self.output("partita", f"{options} -partita_devices {devices}", ranks=RANKS)
            numbers = [re.findall(r"^\S+e.\d+$", text, re.M) for text in (alone, spread)]
            self.assertEqual((len(numbers[0]), numbers[0]), (1600, numbers[1]))


if __name__ == "__main__":
    unittest.main()
