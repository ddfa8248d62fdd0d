"""The manual's tables of md's commands and styles are the program's own."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

from support.command import CommandTest

MANUAL = Path(__file__).resolve().parents[2] / "docs/md.md"
STYLED = re.compile(r"(\w+_style(?: custom)?|fix|compute|dump)(?: ID GROUP)? ([a-z][^ |]*)( .*)?")
KINDS = ["pair_style", "bond_style", "angle_style", "fix", "compute", "dump", "thermo_style custom"]


def rows_under(header):
    table = MANUAL.read_text().split(f"{header}\n| --- | --- |\n")[1].split("\n\n")[0]
    return [line.strip("| ").split(" | ") for line in table.splitlines()]


def entries(cell):
    """Each name with the keywords that follow it in brackets."""
    for names, keywords in re.findall(r"`([^`]+)`(?: \(`([^`]+)`\))?", cell):
        for name in names.split():
            yield name, keywords.split()


class Manual(CommandTest):
    def test_the_tables_list_what_the_program_has(self):
        forms = defaultdict(str)
        for line in self.partita("md", "--commands").output.splitlines():
            styled = STYLED.fullmatch(line)
            is_style = styled and styled[1] in KINDS
            forms[(styled[1], styled[2]) if is_style else ("", line.split()[0])] += line + " "
        listed = [("", cell) for _, cell in rows_under("| area | commands |")]
        listed += [(kind.split("`")[1], cell) for kind, cell in rows_under("| kind | styles |")]
        keywords = {(kind, name): words for kind, cell in listed for name, words in entries(cell)}
        self.assertEqual(set(keywords), set(forms))
        for key, words in keywords.items():
            self.assertLessEqual(set(words), set(re.findall(r"[\w/]+", forms[key])), key)


if __name__ == "__main__":
    unittest.main()
