"""The commands of users' own scripts, on 1 and 3 ranks against the current lmp."""

import gzip
import re
import unittest

from support.lammps import CURRENT_LMP, MOLECULES, POTENTIALS, chains, crystal, join, skip_without
from support.md_scripts import (
    BOX,
    CRYSTAL,
    NVE,
    SHEET,
    SOFT,
    TILTED,
    TRIPLET_FILES,
    Commands,
    dump,
    show,
    snapshot,
)

CHAINS = {"chains.data": chains()}
# lmp then keeps its atoms in the order in which they were made, which decides new ids.
UNSORTED = "atom_modify sort 0 0"
MOVED = "fix warm all nve\nrun 20\nunfix warm"
SLAB = crystal(boundary="p p f")


def solid(lattice, style, coefficients, types=1, temperature=1500, units="metal"):
    return f"""
        units {units}
        lattice {lattice}
        region box prism 0.1 3.1 0.1 3.1 0.1 2.1 1 0 0
        create_box {types} box
        create_atoms 1 box {"basis 2 2 basis 3 2 basis 4 2 basis 1 2" * (types > 1)}
        mass * 28.0
        pair_style {style}
        pair_coeff * * {coefficients}
        neighbor 1.0 bin
        velocity all create {temperature} 5
        thermo 20
        thermo_style custom step temp pe press pxx pyy pzz pxy pxz pyz
        """


def per_atom(name, *columns):
    """A dump of all digits, at the start and at step 20."""
    return dump("id " + " ".join(columns), f"{name}.dump", every=20)


SHARES = """
    compute pe all pe/atom
    compute virial all stress/atom NULL virial
    variable energy atom c_pe
    """ + "\n".join(f"variable v{k} atom c_virial[{k}]/1e6" for k in range(1, 7))


def shares(name):
    return join(SHARES, per_atom(name, "c_pe fx fy fz v_v1 v_v2 v_v3 v_v4 v_v5 v_v6"))


class Everyday(Commands):
    lmp_program = CURRENT_LMP
    rank_counts = (1, 3)


class Formulas(Everyday):
    def test_functions_of_groups(self):
        self.compare(
            MOLECULES,
            """
            group some id 17:120
            group none empty
            region ball sphere 3 3 3 2.5
            variable inside equal count(some,ball)+xcm(some,y,ball)
            thermo_style custom step v_inside
            """,
            NVE,
            show("count(some)", "count(none)", "mass(some)", "mass(all,ball)", "charge(some,ball)"),
            show(
                "xcm(some,x)", "xcm(all,z,ball)", "vcm(some,y)", "vcm(some,z,ball)", "charge(some)"
            ),
            show(
                "bound(some,xmin)", "bound(some,ymax)", "bound(all,zmax,ball)", "bound(none,xmin)"
            ),
            'print "@ $(PI:%.3f) $(1e5/3:%12.4e) $(count(all):%.0f)"',
            files=CHAINS,
        )

    def test_every_function_for_each_atom(self):
        formulas = """
            sqrt(x+1) exp(-vx) ln(x+1) log(y+1) abs(vx) sin(9*x) cos(9*y) tan(z/5) asin(x/7-0.5)
            acos(y/7) atan(5*vz) atan2(vx,vy) ceil(vx) floor(vy) round(vz) (x+1)^1.7 vx^3 (x+1)^-2
            (10*vx)%0.7 id%5 (vx>0)&&!(vy<=0)||(id==3) (vx>=0)|^(type!=1) gmask(left) sign(vx)
            """
        formulas = formulas.split()
        self.compare(
            CRYSTAL,
            *(f"variable f{k} atom {formula}" for k, formula in enumerate(formulas)),
            snapshot("values", "id " + " ".join(f"v_f{k}" for k in range(len(formulas)))),
        )


class Building(Everyday):
    def test_random_places(self):
        def scattered(name, shape, commands, setting=""):
            start = f"{setting}\nlattice none 1.3\nregion box {shape}\ncreate_box 2 box\nmass * 1"
            return start, "region ball sphere 2 2 0 3", commands, snapshot(name)

        self.compare_each(
            scattered(
                "plain",
                "block -1 5 0 6 0 4",
                "create_atoms 1 random 50 12 NULL\ncreate_atoms 2 random 30 7 ball",
            ),
            scattered(
                "apart",
                "block 0 6 0 5 0 4",
                "create_atoms 1 random 60 12 box overlap 0.8\n"
                "create_atoms 2 random 90 7 NULL overlap 1.1 maxtry 4 units box",
            ),
            scattered(
                "tilted", "prism 0 6 0 5 0 5 2 -1 1", "create_atoms 1 random 90 3 NULL overlap 0.9"
            ),
            scattered(
                "open",
                "block 0 9 0 9 -0.5 0.5",
                "create_atoms 1 random 40 3 NULL overlap 1",
                "dimension 2\nboundary f p p",
            ),
        )

    def test_custom_lattices_and_types_by_basis(self):
        lattices = [
            "custom 0.9 a1 1 0 0 a2 0.4 1.1 0 a3 0.1 0.2 1.3 basis 0 0 0 basis 0.3 0.5 0.6",
            "custom 0.8 basis 0.1 0 0 basis 0.5 0.5 0.5 orient x 1 1 0 orient y -1 1 0 "
            "origin 0.1 0.2 0.3",
            "bcc 0.7 spacing 1.5 1 2 origin 0.2 0.2 0.2",
        ]
        fill = (
            "region box block 0.01 3 0.01 3 0.01 2\n"
            "create_box 3 box\n"
            "mass * 1\n"
            "create_atoms 1 box basis 2 3"
        )
        self.compare_each(
            *((f"lattice {each}", fill, snapshot(f"l{k}")) for k, each in enumerate(lattices))
        )

    def test_room_for_more_types_and_labels(self):
        ours, theirs = self.compare_each(
            [
                MOLECULES.replace(
                    "chains.data",
                    "chains.data extra/atom/types 1 extra/bond/types 1 extra/angle/types 1 "
                    "extra/special/per/atom 3 extra/bond/per/atom 1",
                ),
                """
                labelmap atom 1 C 2 H 3 Na+
                labelmap bond 1 C-H 2 C-C 3 spare
                labelmap angle 1 CHC 2 HCH 3 other
                mass Na+ 3
                create_atoms Na+ single 0.1 0.1 0 units box
                pair_coeff Na+ Na+ 0.1 0.3
                bond_coeff spare 1 1
                bond_coeff C-H 70 1.0
                angle_coeff other 1 100
                run 0
                write_data labelled.data nocoeff nofix
                labelmap clear
                """,
            ],
            [
                MOLECULES.replace("chains.data", "labelled.data"),
                "bond_coeff spare 1 1\nangle_coeff 3 1 1\npair_coeff 3 3 1 0.3\nrun 0",
            ],
            [
                """
                atom_style molecular
                region box block 0 5 0 5 0 5
                create_box 1 box bond/types 2 angle/types 1 dihedral/types 1 improper/types 3 &
                    extra/bond/per/atom 2 extra/angle/per/atom 2 extra/special/per/atom 4
                mass 1 1
                bond_style harmonic
                bond_coeff * 1 1
                write_data empty.data nocoeff
                """
            ],
            files=CHAINS,
        )
        for name in "labelled.data", "empty.data":
            outlines = [
                re.findall(r"^(?:\d+ \w+ types|[A-Z][a-z][\w ]+)", run.read(name), re.M)
                for run in (ours, theirs)
            ]
            self.assertEqual(*outlines)

    def test_deleting(self):
        gas = (
            "region box block 0 6 0 6 0 6\n"
            "create_box 2 box\n"
            "mass * 1\n"
            "pair_style zero 1.5\n"
            "pair_coeff * *"
        )
        gas += (
            "\n"
            "create_atoms 1 random 150 1 NULL\n"
            "create_atoms 2 random 150 2 NULL\n"
            "group a type 1\n"
            "group b type 2"
        )
        charged = "id mol type x"
        self.compare_each(
            (CRYSTAL, "delete_atoms group left", snapshot("group")),
            (CRYSTAL, "delete_atoms region left compress no", snapshot("gaps")),
            (gas, "delete_atoms overlap 0.7 all all", snapshot("all")),
            (gas, "delete_atoms overlap 0.9 a b compress no", snapshot("between")),
            (
                MOLECULES,
                "group few id 3:200:17\ndelete_atoms group few mol yes",
                snapshot("whole", charged),
                NVE,
            ),
            # lmp keeps the special pairs of the bonds that are cut, so pair forces are left out.
            (
                MOLECULES,
                "delete_atoms overlap 1.05 all all bond yes\nthermo_style custom step atoms emol",
                snapshot("bonded", charged),
            ),
            files=CHAINS,
        )

    def test_random_choices_take_as_many_atoms(self):
        """Which atoms they take differs from lmp."""
        self.compare(
            CRYSTAL,
            "set group right type/subset 2 37 11\ngroup two type 2\ngroup both intersect two right",
            show("count(both)"),
            "set type 2 type/ratio 1 0.3 5\ngroup one type 1",
            show("count(one)"),
            "delete_atoms random count 20 yes left NULL 3",
            show("count(left)", "count(right)"),
            "delete_atoms random fraction 0.25 yes all left 4",
            show("count(left)", "count(right)"),
            "delete_atoms random fraction 0.5 no right NULL 4",
            show("count(left)", "abs(count(right)-64)<25"),
        )

    def test_regions_see_atoms_inside_the_periodic_box(self):
        top = "region top block 3.5 INF INF INF INF INF\nfix move all nve\nrun 3"
        # Rounding puts some sites of this grain just below the box.
        grain = """
            units metal
            lattice bcc 2.855324 orient x 1 1 -2 orient y -1 -1 -1 orient z -1 1 0
            region box block 0 6 -8 8 0 2
            create_box 1 box
            mass 1 56
            region lower block INF INF INF 0.1 INF INF
            create_atoms 1 region lower
            """
        uses = (
            show("count(all,top)"),
            "group top region top\ndelete_atoms region top",
            show("count(top)", "atoms"),
        )
        self.compare_each((CRYSTAL, top, *uses), (TILTED, top, *uses), (grain, show("atoms")))

    def test_groups(self):
        self.compare(
            MOLECULES,
            """
            variable high atom z>3
            group high variable high
            group some molecule 3:9 20
            group late molecule > 40
            group some delete
            group late clear
            group late molecule <> 10 12
            group again subtract high late
            """,
            show("count(high)", "xcm(late,y)", "xcm(again,z)"),
            files=CHAINS,
        )

    def test_renumbering(self):
        cut = "group few id 3:200:7\ndelete_atoms group few bond yes"
        columns = "id mol x y z"
        fresh = join(UNSORTED, MOLECULES, cut, "reset_atoms id")  # lmp then forgets the cut bonds
        self.compare_each(
            (UNSORTED, MOLECULES, cut, "reset_atoms id", snapshot("ids", columns), NVE),
            (MOLECULES, cut, "reset_atoms id sort yes", snapshot("sorted", columns), NVE),
            (fresh, "reset_atoms mol all", snapshot("molecules", columns)),
            (
                fresh,
                "reset_atoms mol all compress no single yes offset 5",
                snapshot("roots", columns),
            ),
            (fresh, "group half id < 100\nreset_atoms mol half", snapshot("half", columns)),
            files=CHAINS,
        )

    def test_displacing_and_setting(self):
        columns = "id type xu yu zu vx"
        commands = [
            "displace_atoms left move 0.02 -0.03 4.01",
            "variable wave atom 0.05*sin(x)\ndisplace_atoms all move v_wave v_wave 0 units box",
            "displace_atoms all ramp y 0 0.1 x 1 3",
            "displace_atoms left rotate 1 2 2 1 0.1 0 2",
            "set atom 7 x 3.1 y 0.2 z 0.9 vx 2 vy 1 vz 3",
            "variable kind atom 1+(y>3)\nset group all type v_kind",
            "velocity left zero linear",
            "velocity all zero angular",
        ]
        self.compare_each(
            (TILTED, *(join(each, snapshot(f"d{k}", columns)) for k, each in enumerate(commands))),
            # Each atom's place is its seed, so these need every bit of it.
            (
                CRYSTAL,
                "set group all type/fraction 2 0.3 9\n"
                "displace_atoms right random 0.02 0.03 0.01 77",
                snapshot("random"),
            ),
            (
                crystal(boundary="s p m"),
                "displace_atoms left move -0.5 0 0.5",
                show("xlo", "xhi", "zhi"),
            ),
            (
                MOLECULES,
                "set mol 3*9 mol 77\nset atom 1 mol 0\nset mol 77 charge 0.1",
                snapshot("mol", "id mol q"),
            ),
            files=CHAINS,
        )

    def test_changing_the_box(self):
        changes = [
            "x delta -0.1 0.2 y scale 1.05 remap",
            "x scale 1.1 y volume z volume remap",
            "z delta 0 0.1 x volume remap units box",
            "triclinic",
            "xy final 0.3 yz delta 0.2 remap",
            "xz delta -0.4 set x scale 1.01 remap units box",
            "xy final 0 xz final 0 yz final 0 remap ortho",
            "boundary p s fm z delta -1 1",
        ]
        bounds = "thermo_style custom step pe xlo xhi ylo yhi zlo zhi xy xz yz"
        start = crystal("0.1 4.1 0.1 4.1 0.1 4.1")
        self.compare(
            start,
            bounds,
            *(f"change_box all {each}\nrun 0" for each in changes),
            snapshot("end", "id xu yu zu"),
        )


class Forces(Everyday):
    def test_stillinger_weber(self):
        self.compare_each(
            (solid("diamond 5.431", "sw", "Si.sw Si"), shares("si"), NVE),
            (
                solid("diamond 5.431", "sw", "Si.sw Si", temperature=20000),
                "fix move all npt temp 4000 4000 0.1 tri 0 0 1\nrun 100",
            ),
            (solid("diamond 4.5", "sw", "GaN.sw Ga N", 2), shares("gan"), NVE),
            (solid("diamond 5.431", "sw", "Si.sw Si Si", 2, units="real"), NVE),
            (solid("diamond 5.431", "sw", "odd.sw X"), NVE),
            files={
                "odd.sw": "X X X 2.1 2.09 1.8 21 0.9 -0.3 # a comment\n 7.05 0.6 4.5 0.5 0.005\n"
            },
        )

    def test_tersoff(self):
        self.compare_each(
            (solid("diamond 5.431", "tersoff", "Si.tersoff Si"), shares("si"), NVE),
            (
                solid("diamond 5.431", "tersoff", "Si.tersoff Si", temperature=20000),
                "fix move all nve\nrun 100",
            ),
            (solid("diamond 4.36", "tersoff", "SiC.tersoff Si C", 2, 20000), NVE),
            (solid("diamond 4.5", "tersoff", "GaN.tersoff Ga N", 2, 9000), NVE),
            (solid("diamond 5.431", "tersoff", "SiCGe.tersoff Si(B)", units="real"), NVE),
            # With carbon's large c, lmp's g loses too many digits for each atom's share.
            (solid("diamond 5.4", "tersoff", "two.tersoff A B", 2, 9000), shares("two"), NVE),
            files=TRIPLET_FILES,
        )

    def test_entries_that_disagree_are_warned_of(self):
        script = join(solid("diamond 5.4", "sw", "two.sw A B", 2), "run 0")
        self.assertNotIn("disagree", self.simulate(script, files=TRIPLET_FILES).errors)
        uneven = {"two.sw": TRIPLET_FILES["two.sw"].replace("A B B 2.1", "A B B 2.2")}
        self.assertIn("A B B and B A A disagree", self.simulate(script, files=uneven).errors)

    def test_lone_atoms_and_a_box_smaller_than_the_cutoff(self):
        def tiny(style, size, atoms):
            start = (
                "units metal\n"
                f"region box block 0 {size} 0 {size} 0 {size}\n"
                "create_box 1 box\n"
                "mass 1 28"
            )
            places = "\n".join(f"create_atoms 1 single {place}" for place in atoms)
            return (
                start,
                places,
                f"pair_style {style}\npair_coeff * * Si.{style} Si\nthermo 20",
                NVE,
            )

        cases = [
            (2.7, ["0 0 0"]),
            (3.1, ["0 0 0", "1.5 1.6 1.4"]),
            (20, ["1 1 1", "3.4 1 1", "9 9 9"]),
        ]
        self.compare_each(*(tiny(style, *case) for style in ("sw", "tersoff") for case in cases))

    def test_pair_style_zero(self):
        self.compare_each(
            (CRYSTAL, "pair_style zero 2.0\npair_coeff * *\npair_coeff 1 2 1.5", NVE),
            (CRYSTAL, "pair_style zero 2.0 nocoeff full\npair_coeff * * 1 2 3", NVE),
        )

    def test_special_bonds(self):
        data = chains(rings=True)
        # Every other angle is left out, so that some partners share none.
        head, angles = data.split("Angles\n\n")
        kept = [
            f"{k + 1} {line.split(maxsplit=1)[1]}\n"
            for k, line in enumerate(angles.splitlines()[::2])
        ]
        sparse = (
            chains().split("Angles\n\n")[0].replace("100 angles", "50 angles")
            + "Angles\n\n"
            + "".join(kept)
        )
        settings = [
            "amber",
            "charmm",
            "dreiding",
            "lj/coul 0 0.2 0.6 angle yes",
            "lj/coul 0 0.2 0.6 angle yes dihedral yes",
            "lj/coul 0 0.5 1 angle yes",
        ]
        self.assertIn("Bonds", head)
        scripts = [
            (re.sub("special_bonds.*", f"special_bonds {each}", MOLECULES), "run 0")
            for each in settings
        ]
        self.compare_each(*scripts, files={"chains.data": sparse})

    def test_lists(self):
        self.compare_each(
            (CRYSTAL, "neigh_modify once yes", NVE),
            (
                SOFT,
                "neigh_modify exclude group left right exclude group left left",
                NVE,
                "neigh_modify exclude none\nrun 20",
            ),
            (MOLECULES, "neigh_modify exclude molecule/intra all", NVE),
            (MOLECULES, "group half id < 90\nneigh_modify exclude molecule/inter half", NVE),
            (
                solid("diamond 5.431", "sw", "Si.sw Si"),
                "group a id < 30\nneigh_modify exclude group a a",
                NVE,
            ),
            files=CHAINS,
        )


def with_fix(fix, values="f_it", start=CRYSTAL, mover="fix move all nve", steps=60):
    table = f"{BOX} pxy etotal enthalpy ecouple econserve {values}"
    return start, mover, f"fix it {fix}", table, f"run {steps}"


VECTOR = "f_it f_it[1] f_it[2] f_it[3]"


class Fixes(Everyday):
    def test_holding_the_centre(self):
        drifting = join(
            CRYSTAL,
            "velocity left set 0.5 0.3 NULL sum yes\nvariable x equal xcm(left,x)+vcm(left,y)",
        )
        self.compare_each(
            with_fix("left momentum 7 linear 1 0 1", "v_x", drifting),
            with_fix("left momentum 5 linear 1 1 1 angular rescale", "v_x", drifting),
            with_fix(
                "left recenter INIT NULL 2.0",
                f"v_x {VECTOR}",
                drifting.replace("lj/cut 2.5", "lj/cut 0.9"),
            ),
            with_fix(
                "left recenter 0.3 0.5 INIT shift all units fraction", f"v_x {VECTOR}", drifting
            ),
            with_fix("all recenter 3 NULL 3 units box", VECTOR, drifting),
        )

    def test_springs(self):
        self.compare_each(
            with_fix("left spring tether 50 1 NULL 2.5 0.3", f"{VECTOR} f_it[4]"),
            with_fix(
                "left spring couple right 20 1 0 NULL 4\nfix_modify it energy yes",
                f"{VECTOR} f_it[4]",
            ),
            with_fix("left spring/self 30\nfix_modify it energy yes"),
            with_fix("all spring/self 10 xz"),
        )

    def test_thermostats(self):
        partial = "compute part all temp/partial 1 0 1\nfix_modify it temp part"
        self.compare_each(
            with_fix("all temp/berendsen 2.0 1.0 0.1"),
            with_fix(
                f"all temp/berendsen v_hot 0 0.2\n{partial}",
                start=join(CRYSTAL, "variable hot equal 1+step/100"),
            ),
            with_fix("all temp/rescale 5 1 1 0.01 0.5"),
            with_fix("all nve/limit 0.01", mover=""),
            with_fix("all nvt temp 1 2 0.2 drag 0.5 tchain 1", mover=""),
            with_fix(
                "all nvt temp 1 2 0.2 tchain 5 drag 2\n"
                "compute_modify it_temp extra/dof 10 dynamic/dof yes",
                mover="",
            ),
            # At no temperature there is no noise, which would differ.
            (*with_fix("left langevin 0 0 0.5 1 tally yes zero yes"), "run 20"),
        )

    def test_noise_that_adds_up_to_nothing(self):
        ours = self.simulate(
            join(
                *with_fix(
                    "all langevin 2 2 0.5 1 zero yes tally yes",
                    "v_drift",
                    join(CRYSTAL, "variable drift equal vcm(all,x)"),
                    steps=200,
                )
            )
        )
        table = ours.tables[0]
        self.assertLess(max(map(abs, table["v_drift"])), 1e-13)
        self.assertLess(
            max(table["Econserve"]) - min(table["Econserve"]), 0.03 * abs(table["Ecouple"][-1])
        )

    def test_barostats(self):
        fixes = [
            "nph iso 1 2 1",
            "nph x 0 0 1 y 0 0 1 z 2 2 0.5 couple xy drag 1 pchain 0",
            "npt temp 1 1 0.2 aniso 1 1 1 mtk no pchain 1 tchain 2",
            "npt temp 1 1 0.2 x 1 1 1 y 1 1 1 z 1 1 1 couple xyz drag 0.5",
            "npt temp 1 1 0.2 iso 1 1 1 couple none",
        ]
        tilted = [
            "npt temp 1 1.5 0.2 tri 1 2 1",
            "nph tri 0 0 1 drag 0.3",
            "npt temp 1 1 0.2 aniso 0 0 1 xy 0.5 1 2 yz -1 -1 1",
        ]
        self.compare_each(
            *(with_fix(f"all {each}", mover="") for each in fixes),
            *(with_fix(f"all {each}", start=TILTED, mover="") for each in tilted),
            with_fix(
                "all npt temp 1 1 0.2 tri 1 1 1",
                start=join(SHEET, "change_box all triclinic"),
                mover="",
            ),
        )

    def test_shear_at_constant_pressure(self):
        upright = crystal("0.1 4.1 0.07 4.07 0.13 4.13", tilt="0 0 0")
        self.compare(
            *with_fix(
                "all deform 1 xy erate 0.3", "", upright, "fix move all npt temp 1 1 0.2 y 0 0 1"
            )
        )

    def test_a_barostat_flips_the_box(self):
        steep = crystal("0.1 4.1 0.07 4.07 0.13 4.13", tilt="2 0 0")
        ours, _ = self.compare(
            *with_fix("all npt temp 1 1 0.2 xy 8 8 0.3", start=steep, mover="", steps=100),
            snapshot("end", "id xu yu zu"),
        )
        self.assertLess(ours.tables[0]["Xy"][-1], 0)

    def test_deforming(self):
        wave = join(CRYSTAL, "variable d equal 0.3*sin(step/30)\nvariable r equal 0")
        self.compare_each(
            (*with_fix("all deform 1 x erate 0.1 y trate -0.1 z vel 0.2", ""), "run 20"),
            with_fix("all deform 7 x final -0.1 4.2 y delta 0.1 0.2 z scale 0.97", ""),
            with_fix("left deform 1 z erate 0.2 x volume y volume units box", ""),
            with_fix(
                "all deform 2 x wiggle 0.1 0.2 y variable v_d v_r z volume remap none", "", wave
            ),
            with_fix("all deform 1 xy erate 0.3 xz final -0.8 yz trate 0.5", "", TILTED),
            with_fix(
                "all deform 1 xy vel 1 xz wiggle 0.1 0.5 yz delta 0.2 x erate 0.1 remap v",
                "",
                TILTED,
            ),
            (
                *with_fix("all deform 1 xy erate 1.7", "", TILTED),
                snapshot("flipped", "id xu yu zu"),
            ),
            with_fix("all deform 1 xy erate 1.7 flip no", "", TILTED),
        )

    def test_walls(self):
        slab = join(SLAB, "change_box all z delta -0.6 0.2\nvariable at equal 4.1-step/500")
        drop = join(crystal(), "change_box all x delta -3 3 y delta -3 3 z delta -3 3")
        regions = [
            "block -0.6 4.1 -0.6 4.1 -0.6 4.2",
            "sphere 1.75 1.75 1.75 3.7",
            "cylinder y 1.75 1.75 3.1 -0.6 4.1",
            "plane -0.6 0 0 1 0.05 0",
        ]
        outside = [
            "block 4.1 5 1 3 2 5",
            "sphere 5.1 2 2 1",
            "cylinder x 1 2 0.9 4.1 5",
            "plane 0 0 4.1 0 0 1",
        ]
        self.compare_each(
            with_fix(
                "all wall/lj126 zlo EDGE 1 1 2.5 zhi v_at 0.5 0.9 1.5\nfix_modify it energy yes",
                "f_it f_it[1] f_it[2]",
                slab,
            ),
            with_fix("left wall/lj93 zhi 6.8 1 1 2.5 units box", "f_it f_it[1]", slab),
            with_fix("all wall/harmonic xlo -1 10 0 1.5 pbc yes units box", "f_it f_it[1]", drop),
            *(
                with_fix("all wall/region it lj126 1 1 2", VECTOR, join(drop, f"region it {each}"))
                for each in regions
            ),
            *(
                with_fix(
                    f"all wall/region it {style} 1 1 2",
                    VECTOR,
                    join(drop, f"region it {each} side out"),
                )
                for each, style in zip(outside, ["lj93", "harmonic"] * 2, strict=True)
            ),
        )

    def test_forces_from_variables(self):
        start = join(
            CRYSTAL,
            "variable pull equal 0.01*step\n"
            "variable well atom -0.3*sin(y)\n"
            "variable depth atom -0.3*cos(y)",
        )
        soft = start.replace(CRYSTAL, SOFT)
        self.compare_each(
            with_fix("left addforce v_pull v_well 0.1", VECTOR, start),
            with_fix(
                "all addforce 0 v_well 0 energy v_depth\nfix_modify it energy yes", VECTOR, start
            ),
            with_fix("left setforce v_well NULL v_pull", "f_it[1] f_it[2] f_it[3]", soft),
            with_fix("left aveforce v_pull NULL 0", "f_it[1] f_it[2] f_it[3]", soft),
        )

    def test_relaxing_the_box(self):
        """The paths differ, and the ends agree."""
        copper = solid("fcc 3.55", "eam", "Cu_u3.eam").replace("velocity all create 1500 5", "")
        copper = copper.replace(
            "2.1 1 0 0", "2.1 0 0 0"
        )  # lmp gives up on uneven loads of a tilted box
        defect = "group hole id 5\ndelete_atoms group hole"
        loads = [
            "iso 0",
            "aniso 20000",
            "x 0 y 0 couple xy",
            "tri 0",
            "x 10000 y -5000 z 0",
        ]
        table = "thermo_style custom step pe lx ly lz xy press pxy"
        script = "clear\n".join(
            join(
                copper,
                defect,
                f"fix it all box/relax {load} vmax 0.002\nthermo 0",
                table,
                "min_modify dmax 0.1\nminimize 0 1e-7 2000 9000",
                show("pe", "lx", "ly", "lz", "xy", "f_it"),
            )
            for load in loads
        )
        runs = [self.simulate(script, ranks=ranks) for ranks in self.rank_counts]
        self.assert_same_bits(*runs)
        for count, (own, other) in enumerate(
            zip(runs[0].printed, self.lmp(script).printed, strict=True)
        ):
            self.assertAlmostEqual(
                float(own.split()[-1]),
                float(other.split()[-1]),
                delta=1e-5,
                msg=f"{loads[count // 6]}: {own}",
            )

    def test_relaxing_under_shear(self):
        """lmp gives up early."""
        copper = solid("fcc 3.615", "eam", "Cu_u3.eam").replace("2.1 1 0 0", "2.1 0 0 0")
        relax = (
            "velocity all set 0 0 0\nfix it all box/relax tri 0 xy 5000\nminimize 0 1e-7 900 9000"
        )
        table = self.simulate(join(copper, relax), ranks=3).tables[0]
        self.assertAlmostEqual(table["Pxy"][-1], 5000, delta=5)


class Analysis(Everyday):
    def test_shares_of_energy_and_stress(self):
        parts = """
            group some id 20:150
            compute part all temp/partial 1 0 1
            compute ke some ke/atom
            compute bonded some pe/atom bond angle
            compute pair all pe/atom pair
            compute stress some stress/atom part
            compute plain all stress/atom NULL ke angle
            """
        self.compare_each(
            (
                MOLECULES,
                parts,
                per_atom("parts", "c_ke c_bonded c_pair c_stress[*] c_plain[4]"),
                shares("molecules"),
                NVE,
            ),
            (solid("fcc 3.615", "eam", "Cu_u3.eam"), shares("metal"), NVE),
            files=CHAINS,
        )

    def test_structure(self):
        def lattice(name, cutoff, nearest):
            start = (
                crystal("0 4 0 3 0 3", "p p s")
                .replace("fcc 0.8442", name)
                .replace("1.5 4711", "0.05 1")
            )
            computes = f"""
                compute cna right cna/atom {cutoff}
                compute centro all centro/atom {nearest}
                compute all all coord/atom cutoff 1.7
                compute some left coord/atom cutoff 1.5 group right
                compute kinds all coord/atom cutoff {cutoff} 1 2 *
                """
            return (
                start,
                MOVED,
                computes,
                snapshot(name[:3], "id c_cna c_centro c_all c_some c_kinds[*]"),
            )

        ours, _ = self.compare_each(
            lattice("fcc 1.0", 1.35, "fcc"),
            lattice("bcc 1.0", 1.5, "bcc"),
            lattice("hcp 1.0", 1.35, 12),
        )
        for name, kind in ("fcc", 1), ("hcp", 2), ("bcc", 3):
            self.assertRegex(ours.read(f"{name}.dump"), rf"\n\d+ {kind} ")

    def test_reductions(self):
        modes = ["sum", "min", "max", "ave", "sumsq", "avesq", "sumabs", "aveabs", "maxabs"]
        self.compare(
            CRYSTAL,
            """
            group none empty
            compute pe all pe/atom
            compute places left property/atom xu ys type iz
            variable speed atom sqrt(vx^2+vy^2)*c_places[3]
            compute many all reduce sum c_pe c_places[*] v_speed fx
            compute nothing none reduce min x
            compute size left gyration
            """,
            *(f"compute {mode} right reduce {mode} vy" for mode in modes),
            "thermo_style custom step c_many[*] c_nothing c_size c_size[*] "
            + " ".join(f"c_{mode}" for mode in modes),
            NVE,
            "fix kept all vector 1 c_size\n"
            "variable area equal trap(f_kept)\n"
            "thermo_style custom step v_area c_many[1]\n"
            "run 2",
            "variable low atom c_pe<-5.5\ngroup low variable low",
            show("count(low)", "c_many[1]"),
        )

    def test_the_least_size(self):
        """lmp gives 1e20 here, whatever the values."""
        least = "variable off atom id-7.25\ncompute least all reduce minabs v_off"
        run = self.simulate(
            join(CRYSTAL, least, "thermo_style custom step c_least\nrun 0"), ranks=3
        )
        self.assertEqual(run.tables[0]["c_least"], [0.25])

    def test_means_of_each_atom(self):
        self.compare(
            CRYSTAL,
            """
            compute pe all pe/atom
            variable twice atom 2*vx
            fix one left ave/atom 1 20 20 c_pe
            fix more all ave/atom 5 3 20 vx v_twice fz
            compute mean all reduce ave f_one f_more[2]
            thermo_style custom step c_mean[*]
            """,
            per_atom("means", "f_one f_more[*]"),
            "fix move all nve\nrun 20\nrun 20",
        )

    def test_chunks(self):
        cases = [
            (
                "bin/1d x lower 0.5",
                "2 5 20",
                "vx density/number density/mass temp mass c_pe v_high",
                "",
            ),
            (
                "bin/1d z center 0.3 units reduced",
                "5 2 20",
                "fz density/mass temp c_pe",
                "norm sample",
            ),
            (
                "bin/2d x upper 2.0 y 0.3 2.5 units box bound y 1 5",
                "10 1 20",
                "vy density/number",
                "norm none ave running",
            ),
            (
                "bin/3d x lower 2.1 y lower 2.1 z 1 1.5 discard yes bound x lower 2",
                "4 5 20",
                "vz temp",
                "adof 2 cdof -1",
            ),
            (
                "bin/1d y 0.1 1 bound y 1 3 discard no ids once",
                "1 1 20",
                "fx fy",
                'format " %.12g" title1 "# A" title2 "# B" title3 "# C"',
            ),
            ("type", "1 20 20", "temp density/mass", "ave running"),
            ("v_band nchunk once", "1 1 20", "vx", ""),
        ]
        start = crystal("0.1 4.1 0.1 4.1 0.1 4.1")
        fixes = [
            f"compute c{k} all chunk/atom {chunks}\n"
            f"fix a{k} right ave/chunk {when} c{k} {what} {options} file c{k}.txt"
            for k, (chunks, when, what, options) in enumerate(cases)
        ]
        self.compare_each(
            (
                start,
                "compute pe all pe/atom\nvariable high atom z>3\nvariable band atom 1+floor(y/2)",
                *fixes,
                "thermo_style custom step f_a0[4][3] f_a0[5][8] f_a5[1][2]",
                per_atom("chunks", "c_c0 c_c1 c_c3 c_c4"),
                NVE,
            ),
            (
                TILTED,
                "compute c all chunk/atom bin/1d x lower 0.2 units reduced\n"
                "fix a all ave/chunk 2 5 20 c density/number file tilted.txt\n"
                "fix move all npt temp 1 1 0.1 iso 0 0 1\n"
                "run 40",
            ),
            (
                start,
                "compute c all chunk/atom bin/1d x lower 0.25\n"
                "fix a all ave/chunk 2 5 20 c density/number file growing.txt\n"
                "fix d all deform 1 x erate 0.5",
                NVE,
            ),
            (
                MOLECULES,
                "compute c all chunk/atom molecule\n"
                "fix a all ave/chunk 5 4 20 c mass vx file molecules.txt",
                NVE,
            ),
            files=CHAINS,
        )

    def test_bins_in_a_box_that_changes(self):
        cells, table = "0.1 4.1 0.1 4.1 0.1 4.1", "fix a all ave/chunk 5 4 20 c density/number"
        squeezed = (
            crystal(cells),
            "fix d all deform 1 y erate -0.2\ncompute c all chunk/atom bin/1d x lower 1",
        )
        slab = crystal(cells, "p p s"), "compute c all chunk/atom bin/1d z lower 0.25 units reduced"
        self.compare_each(
            (*squeezed, f"{table} ave running file a.txt", NVE), (*slab, f"{table} file b.txt", NVE)
        )


class Mistakes(Everyday):
    def test_what_would_give_wrong_values_is_refused(self):
        bins = "compute c all chunk/atom bin/1d x lower"
        metal = solid("fcc 3.615", "eam", "Cu_u3.eam")
        for lines, phrase in [
            (f"clear\n{metal}\nwrite_restart a\nclear\nread_restart a\nrun 0", "'pair_style eam'"),
            ("compute p all property/atom x y\ncompute c all chunk/atom c_p[*]", "one value"),
            ("fix s left spring couple right 1 0 0 0 1\ngroup right delete", "uses the group"),
            ("compute m all msd\nreplicate 2 1 1", "after replicate"),
            ("fix a all ave/atom 1 9 9 x\nrun 7\nwrite_dump all custom a id f_a", "none at step 7"),
            (
                f"{bins} 1\nfix a all ave/chunk 1 9 9 c vx\nrun 5\nuncompute c\n{bins} 2\nrun 5",
                "replaced",
            ),
        ]:
            with self.subTest(phrase):
                self.assert_fails(self.md(join(CRYSTAL, lines), ranks=3), 2, "in.test:", phrase)

    def test_the_text_of_fix_print_is_checked_first(self):
        run = self.md(join(CRYSTAL, NVE, 'fix p all print 1 "$(pe:%g) ${later} $(fcm(all,x))"'))
        self.assert_fails(run, 2, "'fcm'")
        self.assertEqual(run.tables, [])


class Files(Everyday):
    def test_printing_to_files(self):
        self.compare(
            CRYSTAL,
            """
            print "first" file notes.txt
            print "@ second $(lx)" append notes.txt
            print "@ hidden" append notes.txt screen no
            print "variable later equal 7" file later.inc screen no
            include later.inc
            variable t equal temp
            fix a all print 20 "@ $(step) ${t} ${later}"
            fix b all print 15 "$(step) $(pe:%.6f)" file rows.txt screen no title "step pe"
            fix c all print 30 "$(step)" append notes.txt screen no
            fix d all ave/time 2 5 10 v_t format " %.10e" title1 "# one" &
                title2 "# two" file means.txt
            fix e all ave/time 2 5 20 c_thermo_temp mode vector title3 "# three" file rows3.txt
            """,
            NVE,
            "run 75 upto",
        )

    def test_dumps(self):
        ours, theirs = self.compare(
            TILTED,
            """
            compute stress all stress/atom NULL
            group few id 3:40:4
            reset_timestep 3
            dump a few cfg 20 scaled*.txt mass type xs ys zs c_stress[2] id
            dump_modify a element Cu Ni pad 5 sort id
            dump b few cfg 20 unwrapped*.txt mass type xsu ysu zsu
            dump_modify b sort id first yes
            dump c few xyz 20 named.txt
            dump_modify c element Cu Ni sort id
            print "kept" file old.txt
            dump d few custom 20 old.txt id element x
            dump_modify d append yes element A B sort id flush no
            dump e few atom 20 packed.gz
            dump_modify e sort id scale no image yes
            """,
            NVE,
            """
            undump e
            write_dump few custom once.txt id type vx modify sort id
            write_dump left atom once.txt modify append yes sort id
            write_dump few xyz at*.txt modify element Cu Ni pad 4 sort id
            """,
        )
        texts = [
            gzip.decompress((run.folder / "packed.gz").read_bytes()).decode()
            for run in (ours, theirs)
        ]
        self.assert_same_lines(*(text.splitlines() for text in texts), "packed.gz", 6)

    def test_restart_files(self):
        state = """
            compute msd all msd
            fix tie left spring/self 3
            fix move all npt temp 1 1 0.2 iso 0 0 1
            thermo_style custom step time temp pe vol c_msd[4] f_tie f_move
            thermo 10
            """
        metal = solid("fcc 3.615", "eam", "Cu_u3.eam")
        self.compare_each(
            (
                TILTED,
                "timestep 0.004\npair_modify shift yes",
                state,
                "restart 15 a.restart b.restart\nrun 40\nwrite_restart end.restart",
            ),
            ("read_restart end.restart", state, "run 20"),
            # From a file written within a run, lmp goes on with the time at which that run began.
            (
                "read_restart b.restart",
                re.sub(r"(fix |f_)move", r"\1other", state).replace(" time ", " "),
                "run 20",
            ),
            (
                MOLECULES,
                "restart 20 step\nfix b all temp/berendsen 1 1 0.5",
                NVE,
                "restart 0\nrun 20",
            ),
            (
                "read_restart step.*\n"
                "fix b all temp/berendsen 1 1 0.5\n"
                "thermo_style custom step evdwl ecoul emol f_b",
                NVE,
            ),
            (metal, NVE, "write_restart metal*.restart"),
            ("read_restart metal60.restart\npair_style eam\npair_coeff * * Cu_u3.eam", NVE),
            files=CHAINS,
        )

    def test_a_shrinking_box_after_a_restart(self):
        self.compare_each(
            (crystal(boundary="m p s"), "write_restart a.restart"),
            ("read_restart a.restart", BOX, NVE),
        )

    def test_a_restart_file_of_lammps_is_refused(self):
        file = self.lmp(join(CRYSTAL, "write_restart theirs.restart")).folder / "theirs.restart"
        run = self.md("read_restart theirs.restart\n", files={file.name: file}, ranks=3)
        self.assertEqual(run.status, 2)
        self.assertRegex(run.errors, r"in.test:1: .*lmp -restart2data")

    def test_tables(self):
        clock = (
            'variable sane equal "cpu>=0 && cpu<100 && cpuremain>=0"\n'
            "thermo_style custom step elapsed v_sane edihed eimp elong"
        )
        script = join(
            CRYSTAL,
            "thermo_style multi",
            NVE,
            "thermo_style custom step atoms pe\nthermo_modify line multi\nrun 0",
        )
        blocks = [
            re.findall(r"^(?:-+ Step +\d+|\w+ += .*)", run(script).output, re.M)
            for run in (self.simulate, self.lmp)
        ]
        self.assertEqual(*blocks)
        self.compare(CRYSTAL, "reset_timestep 5", clock, NVE)

    def test_pictures_are_skipped_with_one_warning(self):
        pictures = """
            box tilt large
            dump view all image 20 view*.ppm type type size 20 20 zoom 1.2
            dump_modify view backcolor white acolor 1 red pad 3
            write_dump all image last.ppm type type size 20 20 modify backcolor white
            """
        ours, _ = self.compare(CRYSTAL, pictures, NVE, "undump view")
        self.assertEqual(len(re.findall("warning: in.test:.* is skipped", ours.errors)), 2)
        run = self.simulate(
            join(
                CRYSTAL,
                "fix g all graphics/objects 10 sphere 1 0 0 0 1\n"
                "dump m all movie 9 a.mp4 type type",
                NVE,
                "unfix g",
            )
        )
        self.assertRegex(run.errors, "fix graphics is skipped")


if __name__ == "__main__":
    skip_without(CURRENT_LMP, POTENTIALS)
    unittest.main()
