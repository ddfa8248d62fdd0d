"""Every text format gives the clean file's digest however it was saved, or names what is wrong."""

import codecs
import json
import re
import shutil
import unittest

from support.command import CommandTest
from support.qmc import EXAMPLES, section, with_sections
from support.restarts import DATA

# Arguments, and the files that they read.
RUNS = [
    ("cg ring.mtx", ["ring.mtx"]),
    ("md in.polymer -var copies 1 -var steps 2", ["in.polymer", "polymer.data"]),
    ("md in.metal -var cells 3 -var steps 2", ["metal.eam.alloy"]),
    ("neuro config.json --tstop 6", ["config.json", "fit.json", "synapse.json", "cell.swc"]),
    ("neuro config.json --tstop 6", ["cells_node_types.csv", "cells_cells_edge_types.csv"]),
    ("neuro config.json --tstop 6", ["mechanisms/*.mod"]),
    ("qmc dimer.xml", ["dimer.xml", "X.xml"]),
]
COMMENTS = {".mtx": "% é", ".swc": "# é", ".mod": ": é", ".xml": "<!-- é -->", ".polymer": "# é"}


def untidy(text, suffix):
    lines = text.splitlines()
    yield "CRLF", text.replace("\n", "\r\n")
    yield "a byte-order mark", "\ufeff" + text
    yield "no last newline", text.rstrip("\n")
    yield "trailing blanks", text.replace("\n", " \t \n")
    yield "tabs", re.sub(r'("[^"\n]*")| +', lambda found: found[1] or "\t", text)
    # The first lines of an EAM file and of a data file are titles, even if they are blank.
    yield "blank lines", "\n".join(lines[:5]) + "\n\n" + "\n".join(lines[5:]) + "\n\n \n"
    if suffix in COMMENTS:
        yield "accents", "\n".join([lines[0], COMMENTS[suffix], *lines[1:], ""])
    yield "all at once", "\ufeff" + text.replace("\n", " \r\n").rstrip()


class UntidyFiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.folder = self.folder / 'Zoë\'s "runs" * $(x) %s'
        for solver in "md", "neuro", "qmc":
            shutil.copytree(EXAMPLES.parent / solver, self.folder, dirs_exist_ok=True)
        shutil.copy(DATA / "ring.mtx", self.folder)
        dimer = self.folder / "dimer.xml"
        dimer.write_text(with_sections(dimer.read_text(), section(total_walkers=2, steps=2)))

    def run_here(self, arguments, **options):
        return self.partita(*arguments.split(), "--json", "out.json", cwd=self.folder, **options)

    def digest(self, arguments, **options):
        run = self.run_here(arguments, **options)
        self.assertEqual(run.status, 0, run.errors)
        return json.loads((self.folder / "out.json").read_text())["digest"]

    def each_file(self):
        for arguments, names in RUNS:
            for name in names:
                (path,) = self.folder.rglob(name.split("/")[-1])
                text = path.read_text()
                yield arguments, path, text
                path.write_text(text)

    def test_the_same_digest(self):
        for arguments, path, text in self.each_file():
            clean = self.digest(arguments)
            for how, content in untidy(text, path.suffix):
                with self.subTest(path.name, how=how):
                    path.write_bytes(content.encode())
                    self.assertEqual(self.digest(arguments), clean)

    def test_paths_and_the_locale(self):
        for arguments in {arguments for arguments, _ in RUNS}:
            solver, name, *rest = arguments.split()
            more = [*rest, "--json", self.folder / "é.json"]
            env = {"LC_ALL": "de_DE.UTF-8", "PARTITA_CACHE_DIR": str(self.folder / "cache")}
            run = self.partita(solver, self.folder / name, *more, cwd=self.folder, env=env)
            self.assertEqual(run.status, 0, run.errors)
            summary = json.loads((self.folder / "é.json").read_text())
            self.assertEqual(summary["digest"], self.digest(arguments))

    def test_what_is_ambiguous_is_named(self):
        for arguments, path, text in self.each_file():
            commas = re.sub(r"(?<!version=\"\d)(?<=\d)\.(?=\d)", ",", text)
            for cause, content in [
                ("UTF-16", text.encode("utf-16")),
                ("UTF-16", text.encode("utf-16-le")),
                ("UTF-16", codecs.BOM_UTF16_BE + text.encode("utf-16-be")),
                *([("comma", commas.encode())] if commas != text else []),
            ]:
                with self.subTest(path.name, cause=cause):
                    path.write_bytes(content)
                    self.assert_fails(self.run_here(arguments), 2, path.name, cause)


if __name__ == "__main__":
    unittest.main()
