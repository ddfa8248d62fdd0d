"""Every line of the reference tables md/cases/expected.tsv and md/data/expected.tsv."""

import csv
import re
import unittest
from collections import defaultdict

from support.command import REFERENCE
from support.lammps import ScriptTest, skip_without_md_reference, variable_flags


class Expected(ScriptTest):
    def check(self, run, lines):
        status = next((int(line["value"]) for line in lines if line["column"] == "exit"), 0)
        self.assertEqual(run.status, status, run.errors)
        for line in lines:
            if line["column"] == "stderr":
                matches = [text for text in run.messages if re.search(line["value"], text)]
                self.assertEqual(len(matches), 1, run.errors)
            elif line["column"] != "exit":
                table = run.tables[int(line["table"]) - 1]
                row = -1 if line["step"] == "last" else table["Step"].index(int(line["step"]))
                value, tolerance = float(line["value"]), float(line["tolerance"])
                self.assertAlmostEqual(table[line["column"]][row], value, delta=tolerance, msg=line)

    def check_folder(self, folder, least):
        cases = defaultdict(list)
        with open(folder / "expected.tsv", encoding="utf-8") as table:
            for line in csv.DictReader(table, delimiter="\t"):
                cases[line["script"], line["variables"]].append(line)
        self.assertGreaterEqual(len(cases), least)
        files = {path.name: path for path in folder.iterdir()}
        for (script, variables), lines in cases.items():
            flags = variable_flags(dict(re.findall(r"(\w+)=(\S+)", variables)))
            digests = set()
            for ranks in (1, 2, 5):
                with self.subTest(script=script, variables=variables, ranks=ranks):
                    run = self.md_in(self.stage("", files), "-in", script, *flags, ranks=ranks)
                    self.check(run, lines)
                    if run.status == 0:
                        digests.add(run.summary["digest"])
                        self.assertEqual(len(digests), 1)

    def test_cases(self):
        self.check_folder(REFERENCE / "md/cases", 6)

    def test_data(self):
        self.check_folder(REFERENCE / "md/data", 15)


if __name__ == "__main__":
    skip_without_md_reference()
    unittest.main()
