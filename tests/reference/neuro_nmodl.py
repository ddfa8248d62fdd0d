"""Mechanisms from NMODL: against NEURON, on any layout, refusals, and the cache."""

import math
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from support.command import BUILD, PARTITA
from support.neuro import LEGACY_CONSTANTS, NeuroTest
from support.neuron_peer import run_neuron
from support.sonata import HH, Circuit, fit

DATA = Path(__file__).resolve().parents[1] / "data"
DEMOS = Path("/usr/share/nrn/demo/release")

# The mechanisms of a soma with their settings, and what is reported there besides v.
OWN_SOMAS = [
    ({"tabled": {"gbar": 0.01, "shift": 3}}, "m_tabled h_tabled g_tabled ik"),
    ({"stepped": {"choice": 3}}, "picked_stepped z_stepped calls_stepped"),
    ({"stepped": {"choice": 4}}, "picked_stepped"),
    (
        {"markov": {"gbar": 0.002}, "shells": {"total": 0.02}},
        "open_markov spent_markov cai eca bound_shells pumped_shells membrane_shells",
    ),
    ({"implicit": {"gbar": 0.0003}}, "zni ezn gate_implicit root_implicit"),
    ({"settled": {"gbar": 0.001}, "unsettled": {"rate": 0.5}}, "x_settled x_unsettled"),
    ({"fallback": {"gbar": 0.001}, "forward": {"gbar": 0.0002}}, "x_fallback x_forward w_forward"),
    (
        {"functions": {"size": 1.1}},
        "circular_functions inverse_functions hyperbolic_functions rounded_functions "
        "powers_functions logic_functions physical_functions pulses_functions",
    ),
]
OWN_SYNAPSES = [
    ("depressing", {"tau": 2.0, "recovery": 6.0}, 0.02),
    ("summing", {"rise": 0.4}, 0.004),
    ("electrode", {"onset": 1.51, "target": -10.0}, 0.01),
]
DEMO_SOMAS = [
    ({"cachan": {"pcabar": 1e-5}, "cadifpmp": {"ica_pmp": 0}}, "oca_cachan cai ica_pmp_cadifpmp"),
    ({"cachan1": {"imax": 0.5}, "capump": {"vmax": 0.1}}, "S_cachan1 ica"),
    ({"HHk": {"gkbar": 0.01}, "HHna": {"gnabar": 0.05}}, "n_HHk m_HHna h_HHna"),
    ({"MCna": {"gnabar": 0.05}, "nacax": {"k": 0.0001}}, "N_MCna O_MCna ex_nacax ina"),
]


def circuit_of(files, somas, synapses=(), copies=1):
    circuit = Circuit(tstop=15, celsius=10)
    for path in files:
        circuit.mechanism(path.stem, path.read_text())
    for copy in range(copies):
        for mechanisms, variables in somas:
            cell = circuit.cell(fit=fit(soma=HH | mechanisms, axon=HH))
            circuit.clamp([cell], 0.5 + copy / 10, 1, 10)
            for variable in variables.split() if copy == 0 else []:
                circuit.report(f"{variable}.{cell.id}", variable, cells=[cell])
    for template, parameters, weight in synapses:
        cell = circuit.cell()
        for times, place in ([2, 2.3, 6], (0, 0.5)), ([2, 5], (0, 0.5)), ([3, 9], (4, 0.4)):
            source = circuit.virtual_cell(times)
            circuit.connect(source, cell, weight, 1, template, parameters, at=place)
    circuit.report("v", "v", cells="cells")
    return circuit


def own_circuit(copies=1):
    return circuit_of(sorted(DATA.glob("*.mod")), OWN_SOMAS, OWN_SYNAPSES, copies)


def probe(text="", *, body="x = 1", name="probe"):
    """A mechanism with a variable x. `body` is in line 4, and `text` starts in line 5."""
    return (
        f"NEURON {{ SUFFIX {name} RANGE p, x }}\nPARAMETER {{ p = 1 }}\nASSIGNED {{ v x }}\n"
        f"BREAKPOINT {{ {body} }}\n{text}\n"
    )


class NmodlTest(NeuroTest):
    def neuro(self, *arguments, **options):
        """On the host, unless the arguments say otherwise."""
        on_the_host = [] if "--devices" in arguments else ["--devices", 0]
        return super().neuro(*arguments, *on_the_host, **options)

    def config(self, uses="probe", **files):
        """One cell that reports x of the mechanism that it uses."""
        circuit = Circuit(tstop=1)
        circuit.cell(fit=fit(soma={uses: {"p": 2}}))
        circuit.report("x", f"x_{uses}")
        circuit.mechanism("unused", "")
        config = circuit.write(self.new_folder())
        for name, text in files.items():
            path = config.parent / "mechanisms" / "modfiles" / f"{name}.mod"
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return config

    def last_x(self, config, **options):
        return self.simulate(config, **options).report("x")["cells"].cells[0].data[-1, 0]


class AgainstNeuron(NmodlTest):
    def test_every_feature(self):
        self.compare_with_neuron(own_circuit().write(self.new_folder()))

    def test_legacy_constants(self):
        config = own_circuit().write(self.new_folder())
        theirs = run_neuron(config, env=LEGACY_CONSTANTS)
        ours = self.simulate(config, env=LEGACY_CONSTANTS)
        for name in "physical_functions.7", "cai.3", "v":
            self.assert_same_report(ours.report(name), theirs.report(name))

    def test_neurons_demonstrations(self):
        if not DEMOS.is_dir():
            self.skipTest(f"there is no {DEMOS}")
        files = [path for path in DEMOS.glob("*.mod") if path.stem != "invlfire"]
        circuit = circuit_of(files, DEMO_SOMAS)
        # trel has no RANGE parameter, but setting a state inserts it too.
        cell = circuit.cell(fit=fit(soma=HH | DEMO_SOMAS[0][0] | {"trel": {"X": 0}}, axon=HH))
        circuit.clamp([cell], 0.5, 1, 10)
        for variable in "Ach_trel", "X_trel":
            circuit.report(variable, variable, cells=[cell])
        self.compare_with_neuron(circuit.write(self.new_folder()))
        config = self.config("IntervalFire", invlfire=(DEMOS / "invlfire.mod").read_text())
        self.assert_fails(self.neuro(config), 2, "invlfire.mod:7: ARTIFICIAL_CELL")


class ClosedForms(NmodlTest):
    """What NEURON 8 cannot translate, or gets wrong."""

    def test_derivatives_of_arrays(self):
        text = "STATE { s[2] }\nINITIAL { s[0] = 1  s[1] = 3 }\n"
        text += "DERIVATIVE d { FROM k = 0 TO 1 { s'[k] = -(k + p) * s[k] } }"
        falls = {
            "cnexp": lambda rate: math.exp(-rate),
            "euler": lambda rate: (1 - rate / 40) ** 40,
            "derivimplicit": lambda rate: (1 + rate / 40) ** -40,
        }
        for method, fall in falls.items():
            with self.subTest(method):
                config = self.config(a=probe(text, body=f"SOLVE d METHOD {method} x = s[0] + s[1]"))
                self.assertAlmostEqual(self.last_x(config), fall(2) + 3 * fall(3), 6)

    def test_a_table_follows_each_instances_parameters(self):
        text = "FUNCTION f(u) { TABLE FROM 0 TO 4 WITH 2\n f = p * u * u }"
        config = self.config(a=probe(text, body="x = f(3 * t) + f(9 * t) + f(-t)"))
        self.assertAlmostEqual(self.last_x(config), 2 * ((4 + 16) / 2 + 16 + 0), 5)

    def test_a_table_within_a_table(self):
        text = "FUNCTION f(u) { TABLE FROM 0 TO 6 WITH 2\n f = g(u) + u }\n"
        text += "FUNCTION g(u) { TABLE FROM 0 TO 8 WITH 2\n g = u * u }"
        self.assertAlmostEqual(self.last_x(self.config(a=probe(text, body="x = f(t)"))), 15 / 3, 5)

    def test_a_reaction_within_an_if(self):
        text = "STATE { a b }\nINITIAL { a = 1 }\nKINETIC k { if (t > 0.51) { ~ a <-> b (p, 0) } }"
        config = self.config(a=probe(text, body="SOLVE k METHOD sparse x = a"))
        self.assertAlmostEqual(self.last_x(config), (1 + 2 / 40) ** -20, 6)

    def test_a_quotient_that_is_counted_is_exact(self):
        body = "LOCAL n  n = 49 * (t > 0)  x = floor(n / 49) + (n / 49 >= 1)"
        self.assertEqual(self.last_x(self.config(a=probe(body=body))), 2)

    def test_an_equation_without_a_root_ends_the_run(self):
        text = "STATE { s }\nINITIAL { s = 3 }\nNONLINEAR n { ~ s * s = -p }\n"
        text += "NEURON { NONSPECIFIC_CURRENT i }\nASSIGNED { i }"
        self.assert_fails(
            self.neuro(self.config(a=probe(text, body="SOLVE n  i = s"))), 1, "finite"
        )


class SameBits(NmodlTest):
    def assert_one_digest(self, *layouts):
        """With enough copies that lanes of one vector need different numbers of passes."""
        config = own_circuit(copies=5).write(self.new_folder())
        expected = self.simulate(config).summary["digest"]
        for arguments, options in layouts:
            with self.subTest(arguments=arguments, **options):
                digest = self.simulate(config, *arguments, **options).summary["digest"]
                self.assertEqual(digest, expected)


class OnTheHost(SameBits):
    def test_ranks_threads_and_vector_units(self):
        self.assert_one_digest(
            (["--threads", 2], {"ranks": 2}),
            ([], {"ranks": 5}),
            *(([], {"env": env}) for env in self.present_units()),
        )

    def test_ranks_with_different_units_and_caches(self):
        config = self.config(a=probe(body="x = exp(v / 50)"))
        elsewhere = self.folder / "elsewhere"
        command = [PARTITA, "neuro", config, "--output-dir", self.folder / "out", "--devices", "0"]
        other = ["env", "PARTITA_VECTOR_UNIT=portable", f"PARTITA_CACHE_DIR={elsewhere}"]
        other += ["PARTITA_CC=/nonexistent"]
        done = subprocess.run(
            [os.environ["PARTITA_MPIEXEC"], "-n", "1", *command, ":", "-n", "2", *other, *command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=240,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertFalse(elsewhere.exists())


class OnDevices(SameBits):
    def test_devices(self):
        if self.neuro("ring:3", "--tstop", 1, "--devices", 4).status != 0:
            self.skipTest("this build has no four devices")
        self.assert_one_digest(
            (["--devices", 1], {}),
            (["--devices", 4], {}),
            (["--devices", 2], {"ranks": 2, "env": {"PARTITA_GUARD": "1"}}),
        )


CHAIN = "\n".join(f"FUNCTION f{k}(u) {{ f{k} = f{k + 1}(u) + f{k + 1}(-u) }}" for k in range(40))

# A file, the line that is named, and a phrase of the message.
REFUSED = [
    (probe("NEURON {\nPOINTER pre }"), 6, "POINTER is not supported"),
    (probe("\nFUNCTION_TABLE f(u)"), 6, "FUNCTION_TABLE is not supported"),
    (probe('INCLUDE "other.inc"'), 5, "INCLUDE is not supported"),
    (probe("BEFORE STEP { x = 1 }"), 5, "BEFORE is not supported"),
    (probe("KINETIC k { LONGITUDINAL_DIFFUSION 1 {x} }"), 5, "LONGITUDINAL_DIFFUSION is not"),
    (probe("INITIAL { net_send(1, 1) }"), 5, "net_send is not supported"),
    (probe("INITIAL { WATCH (v > 0) 1 }"), 5, "WATCH is not supported"),
    (probe("PROCEDURE f() {\nVERBATIM\nx = 2;\nENDVERBATIM\n}"), 6, "VERBATIM with C code"),
    (probe("VERBATIM\n#define exp log\nENDVERBATIM"), 5, "VERBATIM with C code"),
    (probe("NET_RECEIVE(w) { x = w }"), 5, "a POINT_PROCESS may have one"),
    (probe("COMMENT\nno end"), 5, "'COMMENT' has no end"),
    (probe("INITIAL {\nx = 1"), 6, "the file ends early"),
    (probe("INITIAL { x = 2 * * 3 }"), 5, "found '*'; expected a value"),
    (probe("INITIAL { x = 1e999 }"), 5, "a finite number"),
    (probe("INITIAL { x = \xb5 }"), 5, "the byte 0xc2"),
    (probe("ASSIGNED { p }"), 5, "p was declared in line 2"),
    (probe("UNITS { F = (furlong) (m) }"), 5, "'furlong' is unknown"),
    (probe("UNITS { F = (faraday) (1e4 coulomb) }"), 5, "elementary charge"),
    (probe("NEURON { USEION ca READ ek }"), 5, "ek is no variable of the ion ca"),
    (probe(body="x = missing"), 4, "missing is not declared"),
    (probe(body="x = normrand(0, 1)"), 4, "normrand is not supported"),
    (probe(body="x = exp(1, 2)"), 4, "exp is given 2 arguments"),
    (probe(body="celsius = 37"), 4, "assigning to celsius"),
    (probe("ASSIGNED { a[3] }", body="x = a[3]"), 4, "a has no element 3"),
    (probe(body="FROM k = 0 TO p { x = k }"), 4, "not known before the run"),
    (probe(body="SOLVE absent"), 4, "there is no block absent"),
    (probe("STATE { s } DERIVATIVE d { s' = 1 }", body="SOLVE d METHOD runge"), 4, "'runge'"),
    (probe("DERIVATIVE d { x' = 1 }", body="SOLVE d METHOD cnexp"), 5, "declare it in STATE"),
    (probe("STATE { a b } LINEAR q { ~ a = b }", body="SOLVE q"), 5, "1 equations for 2 states"),
    (probe("STATE { a b } KINETIC k { ~ a <-> b (p + 1, 1) }"), 5, "in parentheses"),
    (probe("FUNCTION f(u) {\nf = f(u - 1) }", body="x = f(v)"), 6, "f calls itself"),
    (probe(body=f"x = {'(' * 10**5}1{')' * 10**5}"), 4, "nested more than"),
    (probe(body="if (v) {" * 10**5 + "}" * 10**5), 4, "nested more than"),
    (probe(body="x = v" + " + v" * 10**5), 4, "terms in a row"),
    (probe(body="FROM k = 0 TO 1e15 { x = 1 }"), 4, "too large"),
    (probe(body="while (1) { }"), 4, "too large"),
    (probe(body="FROM k = 0 TO 5000 { x = exp(x) }"), 4, "a step takes more than"),
    (probe("ASSIGNED { a[1000000000] }"), 5, "give a whole number from 1"),
    (probe(CHAIN + "\nFUNCTION f40(u) { f40 = u }", body="x = f0(v)"), None, "too large"),
]


class Refusals(NmodlTest):
    def test_each_names_its_file_and_line(self):
        for number, (text, _, _) in enumerate(REFUSED):
            self.write(text.replace("probe", f"m{number}"), f"{number:02}.mod")
        run = self.partita("neuro", "--compile", self.folder)
        self.assertEqual(run.status, 0, run.errors)
        self.assertEqual(len(run.messages), len(REFUSED), run.errors)
        for number, (_, line, phrase) in enumerate(REFUSED):
            message = run.messages[number]
            with self.subTest(phrase):
                self.assertIn(f"/{number:02}.mod:{f'{line}: ' if line else ''}", message)
                self.assertIn(phrase, message)

    def test_a_mechanism_that_is_used_ends_the_run_on_all_ranks(self):
        config = self.config(a=REFUSED[0][0])
        self.assert_fails(self.neuro(config, ranks=3), 2, "a.mod:6: POINTER")

    def test_files_that_are_not_used_may_hold_anything(self):
        config = self.config(
            a=probe(),
            b=bytes(range(256)) * 9,
            c=probe("COMMENT", name="twice"),
            d=probe(name="twice"),
            probe="no mechanism",
        )
        folder = config.parent / "mechanisms"
        (folder / "folder.mod").mkdir()
        (folder / "dangling.mod").symlink_to("nowhere")
        os.mkfifo(folder / "pipe.mod")
        self.assertEqual(self.last_x(config), 1)

    def test_two_files_for_one_name(self):
        self.assertEqual(self.last_x(self.config(a=probe(), b=probe())), 1)
        run = self.neuro(self.config(a=probe(), b=probe(body="x = 2")))
        self.assert_fails(run, 2, "b.mod:1: probe is also defined in", "a.mod:1")

    def test_a_file_with_a_built_in_name(self):
        self.assert_fails(self.neuro(self.config("hh", a=probe(name="hh"))), 2, "hh is built in")
        run = self.simulate(self.config(a=probe(), b=probe(name="pas"))).run
        self.assertIn("b.mod:1: pas is built in", run.errors)

    def test_line_ends_and_encodings(self):
        text = probe(
            ": in \xb5m\nCOMMENT \xe9\nENDCOMMENT\nPARAMETER { q = 3 (\xb5m) }", body="x = q"
        )
        for ending, encoding in ("\r\n", "latin-1"), ("\r", "utf-8"), ("\n", "utf-8-sig"):
            with self.subTest(ending=ending, encoding=encoding):
                content = text.replace("\n", ending).encode(encoding)
                self.assertEqual(self.last_x(self.config(a=content)), 3)
                self.assert_fails(self.neuro(self.config(a=content + b"@")), 2, "a.mod:9: ")


class Cache(NmodlTest):
    def setUp(self):
        super().setUp()
        self.cache, self.calls = self.folder / "deep" / "cache", self.folder / "calls"
        real = re.search(r"CMAKE_C_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
        self.compiler = self.write(
            f"#!{sys.executable}\nimport os, sys\n"
            f"open({str(self.calls)!r}, 'a').write(open(sys.argv[-2]).read() + '\\0')\n"
            f"os.execvp({real!r}, [{real!r}, *sys.argv[1:]])\n",
            "compiler",
        )
        self.compiler.chmod(0o755)
        self.calls.touch()
        self.scratch = self.new_folder()
        self.env = {"PARTITA_CACHE_DIR": str(self.cache), "PARTITA_CC": str(self.compiler)}

    def compiled_texts(self):
        return self.calls.read_text().split("\0")[:-1]

    def test_a_job_compiles_once_and_the_next_needs_no_compiler(self):
        config = self.config(a=probe(), b=probe(name="idle", body="x = 2"))
        self.assertEqual(self.last_x(config, ranks=3, env=self.env), 1)
        self.assertEqual(len(self.compiled_texts()), 1)
        self.compiler.unlink()
        self.assertEqual(self.last_x(self.config(moved=probe(": a comment")), env=self.env), 1)
        run = self.neuro(self.config(a=probe(body="x = v")), ranks=2, env=self.env)
        self.assert_fails(run, 2, "a.mod: it is not in the cache", "--compile")

    def test_compiling_ahead_serves_any_unit_and_conditions(self):
        config = self.config(a=probe(body="x = celsius + dt + t"))
        run = self.partita(
            "neuro", "--compile", config.parent / "mechanisms", env=self.env, ranks=2
        )
        self.assertEqual(run.status, 0, run.errors)
        self.compiler.unlink()
        config.write_text(config.read_text().replace("6.3", "20"))
        for more in {}, {"PARTITA_VECTOR_UNIT": "portable"} | LEGACY_CONSTANTS:
            self.assertAlmostEqual(self.last_x(config, env=self.env | more), 21.025, 5)

    def test_no_word_of_a_file_reaches_the_compiler(self):
        text = "ASSIGNED { zebra }\nFUNCTION okapi(yak) { okapi = yak }"
        config = self.config(gnu=probe(text, body='zebra = v printf("ibex") x = okapi(zebra)'))
        self.simulate(config, env=self.env)
        self.assertNotRegex(self.compiled_texts()[0], "zebra|okapi|yak|ibex|gnu[.]mod|probe")

    def test_kernels_use_no_maths_library(self):
        """A GPU's would round differently, which host devices cannot show."""
        self.write((DATA / "functions.mod").read_text(), "functions.mod")
        self.assertEqual(self.partita("neuro", "--compile", self.folder, env=self.env).status, 0)
        listing = subprocess.check_output(["nm", "-Duj", *self.cache.iterdir()], text=True)
        names = set(re.findall(r"^([a-z]\w*)(?:@.*)?$", listing, re.MULTILINE))
        self.assertIn("fma", names)
        self.assertLessEqual(names, {"fma", "sqrt", "memcpy", "memset"})

    def test_two_mechanisms_may_share_an_object(self):
        circuit = Circuit(tstop=1)
        for name, value in ("one", 3), ("other", 5):
            circuit.mechanism(name, probe(name=name, body="x = p * t"))
            cell = circuit.cell(fit=fit(soma={name: {"p": value}}))
            circuit.report(name, f"x_{name}", cells=[cell])
        output = self.simulate(circuit.write(self.new_folder()), env=self.env)
        self.assertAlmostEqual(output.report("one")["cells"].cells[0].data[-1, 0], 3, 5)
        self.assertAlmostEqual(output.report("other")["cells"].cells[1].data[-1, 0], 5, 5)
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_a_damaged_entry_is_compiled_again(self):
        config = self.config(a=probe())
        self.simulate(config, env=self.env)
        (entry,) = self.cache.iterdir()
        good = entry.read_bytes()
        for damaged in b"", good[:999], good[:999] + bytes([good[999] ^ 1]) + good[1000:]:
            entry.write_bytes(damaged)
            self.assertEqual(self.last_x(config, env=self.env), 1)
            self.assertEqual(len(entry.read_bytes()), len(good))
        self.assertEqual(len(self.compiled_texts()), 4)

    def test_a_cache_that_cannot_be_written_stops_only_compiling_ahead(self):
        env = self.env | {"PARTITA_CACHE_DIR": str(self.calls / "cache")}
        config = self.config(a=probe())
        self.assertIn("cannot be kept", self.simulate(config, env=env).run.errors)
        run = self.partita("neuro", "--compile", config.parent / "mechanisms", env=env)
        self.assertNotEqual(run.status, 0)
        self.assertIn("cannot be kept", run.messages[-1])

    def test_a_compiler_that_fails_is_quoted_and_leaves_nothing(self):
        self.compiler.write_text("#!/bin/sh\necho no licence >&2\nexit 1\n")
        run = self.neuro(self.config(a=probe()), env=self.env | {"TMPDIR": str(self.scratch)})
        self.assert_fails(run, 2, "a.mod", "no licence")
        self.assertEqual(list(self.scratch.glob("partita-*")), [])

    def test_jobs_may_fill_one_cache_at_once(self):
        folder = self.config(a=probe()).parent / "mechanisms"
        command = [PARTITA, "neuro", "--compile", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        jobs = [
            subprocess.Popen(
                command, env=os.environ | self.env | {"TMPDIR": str(self.new_folder())}, **quiet
            )
            for _ in range(3)
        ]
        self.assertEqual([job.wait() for job in jobs], [0, 0, 0])
        self.assertEqual({path.suffix for path in self.cache.iterdir()}, {".so"})
        self.compiler.unlink()
        self.assertEqual(self.last_x(self.config(a=probe()), env=self.env), 1)

    def test_the_default_places(self):
        config = self.config(a=probe())
        for name, place in ("XDG_CACHE_HOME", "partita"), ("HOME", ".cache/partita"):
            base = self.new_folder()
            self.simulate(config, env={"PARTITA_CACHE_DIR": "", "XDG_CACHE_HOME": "", name: base})
            self.assertEqual(len(list((base / place).glob("*.so"))), 1)


if __name__ == "__main__":
    unittest.main()
