"""What the library exports, and what its kernels call."""

import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from support.command import BUILD

HEADERS = Path(__file__).resolve().parents[2] / "include" / "partita"
SOLVER_PREFIXES = {
    "CG": ("pt_cg", "pt_csr"),
    "MD": ("pt_md",),
    "NEURO": ("pt_neuro", "pt_forest"),
    "QMC": ("pt_qmc",),
}

# Functions whose last bit differs between maths libraries.
INEXACT = r"(a?(sin|cos|tan)h?|atan2|sincos|(exp|log)(2|10|m1|1p)?|pow|cbrt|hypot|erfc?|[lt]gamma)"
# The files of md and neuro that call some, all of them outside kernels.
INEXACT_ON_THE_HOST = {
    "commands/displace": "sin|cos|sincos",
    "commands/renumber": "pow",
    "computes/rdf": "pow",
    "engine/far_members": "pow",
    "fixes/barostat": "exp",
    "fixes/box_relax": "log",
    "fixes/chain": "exp",
    "fixes/deform": "sin|cos|sincos|expm1",
    "model/cutting": "log10|pow",
    "model/lattice": "pow",
    "model/stream": "log",
    "pairs/lennard_jones": "pow",
    "pairs/pair": "pow",
    "run/conjugate_gradients": "pow",
    "script/operations": r"a?(sin|cos|tan)|atan2|exp|log|log10|pow",
}


def symbols(paths, *options):
    """The names in each file. One nm reads all, as it is slow to start."""
    names = {path: set() for path in paths}
    if names:
        listing = subprocess.check_output(["nm", "--print-file-name", *options, *names], text=True)
        for line in listing.splitlines():
            names[Path(line.rpartition(":")[0])].add(line.split()[-1].split("@")[0])
    return names


class Library(unittest.TestCase):
    def test_only_the_public_api_is_exported(self):
        text = "".join(header.read_text() for header in HEADERS.glob("*.h"))
        declared = set(re.findall(r"^PT_API [^(]*?(\w+)\(", text, re.MULTILINE))
        config = (BUILD / "include/partita/config.h").read_text()
        for solver, prefixes in SOLVER_PREFIXES.items():
            if f"#define PT_HAVE_{solver} 0" in config:
                declared = {name for name in declared if not name.startswith(prefixes)}
        (exported,) = symbols([BUILD / "lib/libpartita.so"], "-D", "--defined-only").values()
        self.assertEqual(exported, declared)

    def test_kernels_use_no_maths_library(self):
        """A GPU's would round differently, which host devices cannot show."""
        allowed = r"(fma|sqrt)f?|mem(set|cpy)|pt_\w+|(GOMP|omp)_\w+|_GLOBAL_OFFSET_TABLE_|__\w+"
        objects = list((BUILD / "src").rglob("*_kernels.c.o"))
        if not objects:
            self.skipTest("no solver was built")
        for path, needed in symbols(objects, "-u").items():
            with self.subTest(path):
                self.assertEqual([name for name in needed if not re.fullmatch(allowed, name)], [])

    def test_no_two_files_give_device_code_one_name(self):
        """The linker would keep one of them, in silence."""
        names = Counter(
            name
            for defined in symbols((BUILD / "src").rglob("*.c.o"), "--defined-only").values()
            for name in defined
            if name.endswith(".region_id")
        )
        if not names:
            self.skipTest("this build has no device code")
        self.assertEqual([name for name, count in names.items() if count > 1], [])

    def test_md_and_neuro_call_the_maths_library_only_where_they_are_known_to(self):
        """Any of their files may hold a kernel, which must use partita/maths.h instead."""
        patterns = (f"CMakeFiles/*/{solver}/**/*.c.o" for solver in ("md", "neuro"))
        objects = [path for pattern in patterns for path in (BUILD / "src").glob(pattern)]
        if not objects:
            self.skipTest("neither was built")
        for path, needed in symbols(objects, "-u").items():
            source = f"{path.parent.name}/{path.name.removesuffix('.c.o')}"
            called = {name for name in needed if re.fullmatch(INEXACT + "[fl]?", name)}
            with self.subTest(source):
                allowed = INEXACT_ON_THE_HOST.get(source, "")
                self.assertEqual([name for name in called if not re.fullmatch(allowed, name)], [])


if __name__ == "__main__":
    unittest.main()
