"""The public functions, structs and constants stay compatible with tests/data/released.abi.

tests/unit/abi.py --record      takes the present ones as released
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support.command import BUILD, SKIPPED

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests/data/released.abi"
UNSTABLE = {"kernel.h", "loops.h", "exact.h", "maths.h"}
STRUCT = re.compile(r"(/\*\*(?:(?!\*/).)*\*/\s*)?typedef struct \{([^{}]*)\} (\w+);", re.DOTALL)


def describe(include, folder):
    """Builds a library with a variable of each function's type, and an array for each constant.

    Unlike libpartita it needs no debugging build, and shows nothing behind a handle.
    """
    headers = sorted(
        path for path in (include / "partita").glob("*.h") if path.name not in UNSTABLE
    )
    text = "".join(path.read_text() for path in headers)
    lines = [f"#include <partita/{path.name}>" for path in headers]
    for name in re.findall(r"^PT_API [^(]*?(\w+)\(", text, re.MULTILINE):
        lines.append(f"__typeof__({name}) *type_of_{name};")
    for body in re.findall(
        r"\benum \{(.*?)\}", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL), re.DOTALL
    ):
        lines += [f"char value_of_{name}[{name} + 9];" for name in re.findall(r"PT_\w+", body)]
    (folder / "api.c").write_text("\n".join(lines))
    flags = ["-g", "-shared", "-fPIC", f"-I{include}", f"-I{BUILD}/include"]
    subprocess.run(["mpicc", *flags, "api.c", "-o", "api.so"], cwd=folder, check=True)
    bare = [
        "--no-corpus-path",
        "--no-comp-dir-path",
        "--no-show-locs",
        "--no-architecture",
        "--no-elf-needed",
    ]
    return subprocess.check_output(["abidw", *bare, "api.so"], cwd=folder, text=True)


def without_appended_members(now):
    """Cuts the structs that may grow back to their released size."""
    released = ElementTree.parse(RELEASED)
    tree = ElementTree.fromstring(now)
    text = "".join(path.read_text() for path in (ROOT / "include/partita").glob("*.h"))
    for comment, body, name in STRUCT.findall(text):
        path = f".//class-decl[@name='{name}']"
        old, new = released.find(path), tree.find(path)
        may_grow = body.split()[:2] == ["size_t", "size;"] or "ever appended" in comment
        if not may_grow or old is None or new is None:
            continue
        size = int(old.get("size-in-bits"))
        for member in new.findall("data-member")[len(old.findall("data-member")) :]:
            if int(member.get("layout-offset-in-bits")) >= size:
                new.remove(member)
                new.set("size-in-bits", str(size))
    return ElementTree.tostring(tree, encoding="unicode").replace('"', "'")


class Abi(unittest.TestCase):
    def breaks(self, header="base.h", old="", new=""):
        """What abidiff holds against the headers, after an edit."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            include = shutil.copytree(ROOT / "include", folder / "include")
            edited = include / "partita" / header
            self.assertIn(old, edited.read_text())
            edited.write_text(edited.read_text().replace(old, new, 1))
            (folder / "now.abi").write_text(without_appended_members(describe(include, folder)))
            command = [
                "abidiff",
                "--no-added-syms",
                "--no-architecture",
                RELEASED,
                folder / "now.abi",
            ]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode & 3, 0, done.stderr)
            return done.stdout if done.returncode else ""

    def test_nothing_released_has_changed(self):
        self.assertEqual(self.breaks(), "")

    def test_additions_pass(self):
        self.assertEqual(
            self.breaks("halo.h", "} pt_halo_options", "int64_t more; } pt_halo_options"), ""
        )
        self.assertEqual(self.breaks("base.h", "} pt_status", "PT_MORE } pt_status"), "")
        self.assertEqual(
            self.breaks("base.h", "PT_API const", "PT_API void pt_more(void);\nPT_API const"), ""
        )

    def test_breaks_are_found(self):
        for edit in [
            ("layout.h", "int64_t grain;", "int64_t more, grain;"),
            ("layout.h", "int64_t grain;", "double grain;"),
            ("layout.h", "pt_layout_total", "pt_layout_size"),
            ("route.h", "int rank,", "int64_t rank,"),
            ("digest.h", "} pt_digest", "uint64_t more; } pt_digest"),
            ("context.h", "PT_HOST_ONLY = -1", "PT_HOST_ONLY = -2"),
        ]:
            self.assertTrue(self.breaks(*edit), edit)


if __name__ == "__main__":
    if not shutil.which("abidiff"):
        sys.exit(SKIPPED)
    if sys.argv[1:] == ["--record"]:
        with tempfile.TemporaryDirectory() as scratch:
            RELEASED.write_text(describe(ROOT / "include", Path(scratch)))
    else:
        unittest.main()
