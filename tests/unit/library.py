"""What the library exports, and what its kernels call."""

import re
import subprocess
import unittest
from pathlib import Path

from support.command import BUILD

HEADERS = Path(__file__).resolve().parents[2] / "include" / "partita"


def symbols(*arguments):
    listing = subprocess.run(["nm", *arguments], capture_output=True, text=True, check=True).stdout
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


class Library(unittest.TestCase):
    def test_only_the_public_api_is_exported(self):
        text = "".join(header.read_text() for header in HEADERS.glob("*.h"))
        declared = set(re.findall(r"^PT_API [^(]*?(\w+)\(", text, re.MULTILINE))
        if "#define PT_HAVE_CG 0" in (BUILD / "include/partita/config.h").read_text():
            declared = {name for name in declared if not name.startswith(("pt_cg", "pt_csr"))}
        self.assertEqual(symbols("-D", "--defined-only", BUILD / "lib/libpartita.so"), declared)

    def test_kernels_use_no_maths_library(self):
        """A GPU's would round differently, which host devices cannot show."""
        allowed = r"fma|sqrt|mem(set|cpy)|pt_launch_\w+|(GOMP|omp)_\w+|_GLOBAL_OFFSET_TABLE_|__\w+"
        objects = list((BUILD / "src").rglob("*_kernels.c.o"))
        if not objects:
            self.skipTest("no solver was built")
        for path in objects:
            with self.subTest(path):
                self.assertEqual(
                    [name for name in symbols("-u", path) if not re.fullmatch(allowed, name)], []
                )


if __name__ == "__main__":
    unittest.main()
