"""partita plot draws what each solver leaves. The pictures are SVG, whose text can be read."""

import json
import re
import shutil
import unittest

from support.command import CommandTest
from support.qmc import EXAMPLES, read_table, section, with_sections


class Plot(CommandTest):
    def texts_after(self, *arguments, paths=(".",)):
        run = self.partita(*arguments, "--json", "summary.json", cwd=self.folder)
        self.assertEqual(run.status, 0, run.errors)
        run = self.partita("plot", *paths, "-o", "picture.svg", cwd=self.folder)
        if "has no" in run.errors:
            self.skipTest(run.errors)
        self.assertEqual((run.status, run.errors), (0, ""))
        texts = re.findall(r">([^<]+)</text>", (self.folder / "picture.svg").read_text())
        self.assertIn("where the time went", texts)
        return set(texts)

    def test_cg(self):
        self.assertLessEqual({"residual", "1e-07", "update"}, self.texts_after("cg", "poisson7:9"))
        self.assertEqual(self.partita("plot", self.folder / "summary.json").status, 0)
        self.assertEqual((self.folder / "summary.json.png").read_bytes()[1:4], b"PNG")

    def test_a_long_history_is_thinned(self):
        self.texts_after("cg", "poisson7:3", "--fixed-iterations", 5001)
        summary = json.loads((self.folder / "summary.json").read_text())
        iterations = [row["iteration"] for row in summary["history"]]
        self.assertEqual(iterations, [*range(0, 5001, 8), 5001])
        self.assertEqual(summary["history"][0]["residual"], 1)
        self.assertEqual(summary["history"][-1]["residual"], summary["relative_residual"])

    def test_md(self):
        texts = self.texts_after("md", EXAMPLES.parent / "md/in.melt", "-var", "cells", 3)
        self.assertLessEqual({"Temp", "Press", "c_travel[4]", "step", "1000", "pair"}, texts)

    def test_one_column_against_another(self):
        table = self.write("strain stress\n0 0\n0.1 7\n", "table.txt")
        run = self.partita("plot", table, "-x", "strain", "-o", self.folder / "picture.svg")
        if "has no" in run.errors:
            self.skipTest(run.errors)
        texts = re.findall(r">([^<]+)</text>", (self.folder / "picture.svg").read_text())
        self.assertLessEqual({"strain", "stress", "0.10", "7"}, set(texts))
        self.assert_fails(self.partita("plot", table, "-x", "time"), 2, "nothing to draw")

    def test_neuro(self):
        shutil.copytree(EXAMPLES.parent / "neuro", self.folder, dirs_exist_ok=True)
        texts = self.texts_after("neuro", "config.json", paths=["output", "summary.json"])
        self.assertLessEqual({"spikes", "voltage of cells", "mV", "solve"}, texts)

    def test_qmc(self):
        text = with_sections((EXAMPLES / "helium.xml").read_text(), section(blocks=10, steps=5))
        texts = self.texts_after("qmc", self.write(text, "helium.xml"))
        (path,) = self.folder.glob("*.scalar.dat")
        mean = sum(read_table(path)["LocalEnergy"][2:]) / 8
        self.assertTrue(any(text.startswith(f"s000: {mean:.5f} ±") for text in texts), texts)

    def test_refusals(self):
        self.texts_after("cg", "poisson7:2")
        for name, content in {"a.json": "{", "a.h5": "no", "log.a": "", "a.scalar.dat": ""}.items():
            self.assert_fails(self.partita("plot", self.write(content, name)), 2, name)
        self.assert_fails(self.partita("plot", self.folder / "absent"), 2, "absent")
        summary = self.folder / "summary.json"
        self.assert_fails(self.partita("plot", summary, "-o", "/no/a.png"), 1, "/no/a.png")


if __name__ == "__main__":
    unittest.main()
