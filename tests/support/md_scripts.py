"""Pieces of LAMMPS scripts, and their comparison with lmp on one rank."""

from support.lammps import ScriptTest, crystal, join, with_all_digits

CRYSTAL = crystal()
# For fixes that let atoms run into each other.
SOFT = join(CRYSTAL, "pair_style soft 1.5\npair_coeff * * 10.0")
# No site lies on a face, where rounding would decide its image.
TILTED = crystal("0.1 4.1 0.07 4.07 0.13 4.13", tilt="1 -1 1")
SHEET = """
    dimension 2
    lattice hex 0.85
    region box block 0 14 0 8 -0.25 0.25
    create_box 1 box
    create_atoms 1 box
    mass 1 1.0
    pair_style lj/cut 2.5
    pair_coeff 1 1 1.0 1.0
    velocity all create 0.8 99
    thermo 20
    """
NVE = "fix move all nve\nrun 60"
BOX = "thermo_style custom step temp pe press vol lx ly lz xy xz yz pxx pyy pzz"

# Made-up potentials for two elements that differ a little.
TRIPLES = [(a, b, c) for a in "AB" for b in "AB" for c in "AB"]
TRIPLET_FILES = {
    "two.sw": "".join(
        f"{a} {b} {c} 2.1 {2.1 - 0.1 * (a == b == 'B')} 1.8 21 1.2 -0.33 7 0.6 4 0 0\n"
        for a, b, c in TRIPLES
    ),
    "two.tersoff": "".join(
        f"{a} {b} {c} 3 1 1.3 4.8 2 0 23 0.34 1.3 95 {3 - 0.1 * (a == c == 'B')} 0.2 3.2 3200\n"
        for a, b, c in TRIPLES
    ),
}


def covalent(style, elements):
    """Hot enough that atoms have unequal numbers of neighbours."""
    return join(f"""
        units metal
        lattice diamond 5.43
        region box block 0 4 0 3 0 2
        create_box 2 box
        create_atoms 1 box basis 2 2 basis 5 2
        mass * 28
        pair_style {style}
        pair_coeff * * two.{style} {elements}
        neighbor 0.5 bin
        velocity all create 9000 5
        compute shares all stress/atom NULL
        compute shear all reduce sum c_shares[4]
        thermo_style custom step temp pe press c_shear
        thermo 30
        fix move all nve
        """)


# All that keeps a state between steps, or acts on the atoms in each.
EVERYDAY = join(
    crystal("0 4 0 3 0 3", "p p f", tilt="1.9 0 0"),
    """
    change_box all z delta -1 1
    create_atoms 1 random 4 5 NULL overlap 1.1
    delete_atoms random count 6 yes all NULL 7
    set group right type/subset 2 9 3
    region inside plane 0 0 3.9 0 0 -1
    variable well atom -0.3*sin(y)+0.01*xcm(left,x)
    variable depth atom -0.3*cos(y)
    compute pe all pe/atom
    compute ke left ke/atom
    compute centro all centro/atom fcc
    compute cna all cna/atom 1.45
    compute near all coord/atom cutoff 1.5
    compute bins all chunk/atom bin/1d x lower 0.25 units reduced
    compute first all chunk/atom bin/1d y lower 0.5 units reduced ids once
    compute sums all reduce sum c_centro c_cna c_near c_ke c_first
    compute size left gyration
    fix slow left nve/limit 0.01
    fix move right nph y 1 2 1 drag 0.5
    fix shear all deform 2 xy erate 2 remap v
    fix bath left langevin 1 1 0.5 3 tally yes zero yes
    fix cool right temp/berendsen 1 1 0.5
    fix still all momentum 3 linear 1 1 1 angular
    fix centre all recenter NULL NULL INIT
    fix pull left spring tether 5 1 NULL 2 0.1
    fix tie right spring/self 0.5
    fix floor all wall/lj126 zlo EDGE 1 1 2.5
    fix roof all wall/region inside lj93 1 1 2.5
    fix well all addforce 0 v_well 0 energy v_depth
    fix mean all ave/atom 1 3 3 c_pe vx
    fix profile all ave/chunk 2 2 6 bins vx temp c_pe ave running file profile.out
    fix notes all print 5 "$(step) $(xcm(left,z):%.17g)" file notes.out screen no
    dump means all custom 6 means.out id f_mean[*]
    thermo_style custom step pe xy ly econserve c_sums[*] c_size f_tie f_pull f_floor f_roof f_well
    thermo 6
    """,
)


def dump(columns="id type x y z vx vy vz", name="atoms.dump", group="all", every=1000):
    return f"""
        dump {name[:-5]} {group} custom {every} {name} {columns}
        dump_modify {name[:-5]} sort id format float %.15g
        """


def snapshot(name, columns="id type x y z vx vy vz"):
    return join(dump(columns, f"{name}.dump", every=1), f"run 0\nundump {name}")


def show(*formulas):
    return "\n".join(f'print "@ {formula} = $({formula})"' for formula in formulas)


class Commands(ScriptTest):
    rank_counts = (3,)

    def compare(self, *parts, files=None, flags=()):
        """Tables, printed lines, and the files *.dump (all digits) and *.txt (six) agree."""
        script = with_all_digits(join(*parts))
        theirs = self.lmp(script, *flags, files=files)
        self.assertTrue(theirs.tables or theirs.printed)
        runs = [
            self.simulate(script, *flags, "--threads", 1, files=files, ranks=ranks)
            for ranks in self.rank_counts
        ]
        ours = runs[0]
        for other in runs[1:]:
            self.assert_same_bits(ours, other)
        self.assert_same_lines(ours.printed, theirs.printed, "printed")
        for pattern, digits in [("*.dump", None), ("*.txt", 6)]:
            for path in sorted(theirs.folder.glob(pattern)):
                self.assertTrue(path.stat().st_size, f"{path.name} is empty")
                self.assert_same_file(ours, theirs, path.name, digits)
        self.assert_same_tables(ours.tables, theirs.tables)
        return ours, theirs

    def assert_same_bits(self, first, second):
        self.assertEqual(first.tables, second.tables)
        self.assertEqual(first.printed, second.printed)
        self.assertEqual(first.summary["digest"], second.summary["digest"])
        for path in first.folder.iterdir():
            if path.name not in ("log.lammps", "summary.json"):
                self.assertEqual(
                    path.read_bytes(), (second.folder / path.name).read_bytes(), path.name
                )

    def compare_each(self, *scripts, **options):
        """Several systems in one process, as starting it takes longer than they do."""
        return self.compare("clear\n".join(join(*parts) for parts in scripts), **options)
