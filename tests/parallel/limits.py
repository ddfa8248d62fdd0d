"""Files that are cut short, endless, or far too deep or large are refused, in bounded memory."""

import gzip
import resource
import shutil
import struct
import unittest

import h5py

from support.command import CommandTest
from support.qmc import EXAMPLES
from support.restarts import DATA

DEEP = 100_000
MARKET = "%%MatrixMarket matrix coordinate real symmetric\n"
BOX = "lattice sc 1\nregion all block 0 2 0 2 0 2\ncreate_box 1 all\n"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


class Limits(CommandTest):
    def setUp(self):
        super().setUp()
        for solver in "md", "neuro", "qmc":
            shutil.copytree(EXAMPLES.parent / solver, self.folder, dirs_exist_ok=True)

    def refuse(self, solver, name, content=None, *phrases, operand=None):
        with self.subTest(name, content=str(content)[:70]):
            path = self.folder / name
            before = path.read_bytes() if content is not None and path.exists() else b""
            if content is not None:
                self.write(content, name)
            run = self.partita(solver, operand or name, cwd=self.folder, preexec_fn=cap_memory)
            if content is not None:
                self.write(before, name)
            run.errors = "\n".join(line for line in run.messages if "warning:" not in line)
            self.assert_fails(run, 2, name.split("/")[-1], *phrases)

    def test_declared_sizes(self):
        huge = 10**12
        for header in f"{huge} {huge} 1", f"{huge} {huge} {huge}", f"3 3 {huge}":
            text = f"{MARKET}{header}\n1 1 1\n"
            self.refuse("cg", "a.mtx", text)
            self.refuse("cg", "a.mtx.gz", gzip.compress(text.encode()))
        self.refuse("cg", "a.mtx", f"%%MatrixMarket matrix array real general\n{huge} {huge}\n1\n")
        self.refuse("cg", "a.petsc", struct.pack(">4i", 1211216, 2**31 - 1, 2**31 - 1, 2**31 - 1))
        self.refuse("cg", "a.petsc", struct.pack(">4q", 1211216, huge, huge, huge))
        counts = f"RSA{'':11}{huge:14}{huge:14}{huge:14}{0:14}"
        self.refuse(
            "cg",
            "a.rsa",
            f"title\n{3:14}{1:14}{1:14}{1:14}\n{counts}\n{'(8I10)':16}"
            + f"{'(8I10)':16}(4E20.12)\n1 2\n",
        )
        for operand in "poisson7:10000", "poisson7:600", "poisson27:1000":
            self.refuse("cg", operand)
        self.refuse("neuro", "ring:1000000000")

        data = (self.folder / "polymer.data").read_text()
        for word in "atoms", "bonds", "atom types", "bond types":
            lines = [f"{huge} {word}" if line.endswith(word) else line for line in data.split("\n")]
            self.refuse("md", "polymer.data", "\n".join(lines), operand="in.polymer")
        table = (self.folder / "metal.eam.alloy").read_text().split("\n")
        table[4] = f"{2 * 10**9} 0.1 {2 * 10**9} 0.1 5"
        self.refuse("md", "metal.eam.alloy", "\n".join(table), operand="in.metal")
        self.refuse("md", "in.big", BOX.replace("2", "10000") + "create_atoms 1 box\n")
        self.refuse("md", "in.big", BOX.replace("2", "600") + "create_atoms 1 box\n")
        self.refuse("md", "in.big", BOX + "create_atoms 1 box\nreplicate 300 300 300\n")
        self.refuse(
            "md",
            "in.big",
            BOX.replace("box 1", "box 30000") + "pair_style soft 1\npair_coeff * * 1\n",
        )

        helium = (self.folder / "helium.xml").read_text()
        walkers = (
            '<qmc method="vmc" move="pbyp"><total_walkers>{}</total_walkers></qmc></simulation>'
        )
        for count in huge, 10**9:
            self.refuse("qmc", "helium.xml", helium.replace("</simulation>", walkers.format(count)))
        loops = '<loop max="100000">' * 2 + '<qmc method="vmc" move="pbyp"/>' + "</loop>" * 2
        self.refuse("qmc", "helium.xml", helium.replace("</simulation>", loops + "</simulation>"))

        with h5py.File(self.folder / "cells_nodes.h5", "r+") as file:
            cells = file["nodes/cells"]
            for name in [name for name in cells if isinstance(cells[name], h5py.Dataset)]:
                del cells[name]
                cells.create_dataset(name, (huge,), "i8", chunks=(1024,))
        self.refuse("neuro", "cells_nodes.h5", operand="config.json")

    def test_circles(self):
        self.refuse("md", "in.self", "include in.self\n", "includes itself")
        self.refuse("md", "in.self", "variable a equal v_a\nprint $a\n")
        self.refuse("md", "in.self", "variable a index '$a$a'\nprint $a\n")
        doubling = "".join(f"variable v{k + 1} equal v_v{k}+v_v{k}\n" for k in range(60))
        self.refuse("md", "in.self", f"variable v0 equal step\n{doubling}print ${{v60}}\n")
        doubling = "variable a string $a$a\n" * 60
        self.refuse("md", "in.self", f"variable a string x\n{doubling}")
        self.refuse("qmc", "self.xml", '<simulation><include href="self.xml"/></simulation>')
        self.refuse("neuro", "self.json", '{"network": "self.json", "simulation": "self.json"}')
        self.refuse("neuro", "self.json", '{"manifest": {"$A": "$A$A"}, "node_sets_file": "$A"}')

    def test_depth(self):
        for formula in "(" * DEEP + "1" + ")" * DEEP, "-" * DEEP + "1", "abs(" * DEEP + ")" * DEEP:
            self.refuse("md", "in.deep", f"variable a equal {formula}\nprint $a\n")
            self.refuse("md", "in.deep", f"print $({formula})\n")
        self.refuse("md", "in.deep", f'if "{"(" * DEEP}1{")" * DEEP}" then "print 1"\n')
        self.refuse(
            "qmc", "deep.xml", "<simulation>" + "<a>" * DEEP + "</a>" * DEEP + "</simulation>"
        )
        self.refuse("neuro", "deep.json", '{"run":' + "[" * DEEP + "]" * DEEP + "}")
        (mod,) = self.folder.glob("mechanisms/**/*.mod")
        name, text = str(mod.relative_to(self.folder)), mod.read_text()
        for body in (
            "f = " + "(" * DEEP + "1" + ")" * DEEP,
            "f = " + "-" * DEEP + "1",
            "f = " + "2^" * DEEP + "1",
            "if (1) {" * DEEP + "}" * DEEP,
        ):
            self.refuse(
                "neuro", name, f"{text}\nFUNCTION f() {{ {body} }}\n", operand="config.json"
            )

    def test_entities(self):
        laughs = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
        helium = (self.folder / "helium.xml").read_text().split("?>")[-1]
        self.write('<project id="other"/>', "other.xml")
        for entities in f'<!ENTITY e0 "ha">{laughs}', '<!ENTITY e12 SYSTEM "other.xml">':
            text = helium.replace("<simulation>", "<simulation>&e12;")
            self.refuse("qmc", "entity.xml", f"<!DOCTYPE simulation [{entities}]>{text}", "entit")

    def test_truncated_files(self):
        shutil.copy(DATA / "ring.mtx", self.folder)
        self.write(gzip.compress((DATA / "ring.mtx").read_bytes()), "ring.mtx.gz")
        for solver, operand, names in [
            ("cg", None, ["ring.mtx", "ring.mtx.gz"]),
            ("md", "in.polymer", ["polymer.data"]),
            ("md", "in.metal", ["metal.eam.alloy"]),
            ("neuro", "config.json", ["config.json", "fit.json", "synapse.json"]),
            ("neuro", "config.json", ["cells_nodes.h5", "cells_cells_edges.h5"]),
            ("qmc", "dimer.xml", ["dimer.xml", "X.xml"]),
            ("qmc", "crystal.xml", ["crystal.h5"]),
        ]:
            for name in names:
                whole = (self.folder / name).read_bytes()
                for share in 0, 0.03, 0.4, 0.9:
                    self.refuse(solver, name, whole[: int(share * len(whole))], operand=operand)

    def test_endless_files(self):
        for solver in "cg", "md", "neuro", "qmc":
            self.refuse(solver, "/dev/zero")


if __name__ == "__main__":
    unittest.main()
