"""Small scripts that together use the basic commands, on 3 ranks against lmp on one."""

import unittest

from support.lammps import (
    MOLECULES,
    POTENTIALS,
    chains,
    crystal,
    join,
    skip_without,
    with_all_digits,
)
from support.md_scripts import (
    BOX,
    CRYSTAL,
    NVE,
    SHEET,
    SOFT,
    TILTED,
    Commands,
    dump,
    show,
    snapshot,
)


class Language(Commands):
    def test_comments_continuation_and_quotes(self):
        self.compare('''
            # A comment
            variable a string "two words"   # Another
            variable b &
                equal "1 + &
                2"
            print "@ ${a} $b # stays"
            print '@ single "inner" $(v_b*2)'
            print """@ triple 'one' "two" $b"""
            print "@ joined &
                here"
            ''')

    def test_variable_styles(self):
        self.compare(
            """
            variable x index first second
            variable x index ignored
            variable given index default
            variable s string one
            variable s string two
            variable e equal 1
            variable f equal v_e+1
            variable e equal 10
            variable n index 2.5
            variable third equal 1/3
            print "@ $x ${given} $s $f $(v_n*2) ${third} pre${s}post"
            variable x delete
            variable x equal 7
            next given
            print "@ $x ${given}"
            """,
            flags=["-var", "given", "alpha", "beta"],
        )

    def test_loops(self):
        self.compare("""
            variable i loop 3
            label outer
            variable j loop 2
            variable k loop 4 5
            label inner
            print "@ $i $j $k"
            next j k
            jump SELF inner
            next i
            jump SELF outer
            variable w index a b c
            label words
            print "@ $w"
            next w
            jump SELF words
            variable i loop 10
            label again
            if "$i == 3" then "jump SELF done"
            print "@ again $i"
            next i
            jump SELF again
            label done
            print "@ done $i"
            """)

    def test_conditions(self):
        self.compare("""
            variable name string lj
            variable i loop 4
            label top
            if "$i == 1" then "print '@ one'" "print '@ and more'" &
              elif "$i > 1 && $i <= 2" "print '@ two'" &
              elif "!($i != 3) || 0" "print '@ three'" &
              else "print '@ other'"
            next i
            jump SELF top
            if "${name} == lj" then "print '@ same'" else "print '@ wrong'"
            if "${name} != real" then "print '@ differs'"
            if "(1 < 2) && (2 >= 3)" then "print '@ wrong'"
            """)

    def test_include_jump_log_and_echo(self):
        files = {
            "part.in": 'variable v equal 5\ninclude inner.in\nprint "@ part"\n',
            "inner.in": 'print "@ inner $v"',
            "next.in": 'print "@ skipped"\nlabel here\nprint "@ next"\n',
        }
        self.compare(
            """
            log other.log
            echo log
            include part.in
            echo none
            log none
            print "@ back $v"
            jump next.in here
            print "@ skipped"
            """,
            files=files,
        )

    def test_clear_keeps_only_variables(self):
        self.compare_each(
            ["variable v equal 3", CRYSTAL, "timestep 0.002\npair_modify shift yes", NVE],
            [SHEET, show("v_v", "step", "dt"), NVE],
        )


class Formulas(Commands):
    def test_arithmetic(self):
        self.compare(
            show("1+2*3", "(1+2)*3", "7/2", "7-2-1", "8/4/2", "2^3^2", "-2^2", "2*-3", "2^-1"),
            show("7%3", "-7%3", "7.5%2", "1e3+1.5E-2", ".5+5.", "--2", "PI"),
        )

    def test_comparisons_and_logic(self):
        self.compare(
            show("1<2", "2<=2", "1>2", "2>=3", "2==2", "2!=2", "1+1==2", "1<2==1"),
            show("1&&0", "1||0", "1||0&&0", "!0", "!3", "!0+1", "1|^1", "1|^0"),
        )

    def test_functions(self):
        names = ["sqrt", "exp", "ln", "log", "sin", "cos", "tan", "asin", "acos", "atan"]
        self.compare(
            show(*(f"{name}(0.37)" for name in names), "atan2(-1,-2)", "abs(-2.5)"),
            show("ceil(-1.5)", "floor(-1.5)", "round(2.5)", "round(-2.6)", "sqrt(abs(1-exp(2)))"),
            show("round(-2.5)", "round(-0.5)"),
        )

    def test_ramp_slope_and_trap(self):
        self.compare(
            CRYSTAL,
            """
            variable r equal ramp(2,-1)
            variable e equal pe
            fix series all vector 10 v_e
            fix heat all vector 10 c_thermo_temp
            thermo_style custom step pe v_r
            """,
            NVE,
            "run 40",
            show("slope(f_series)", "trap(f_series)", "f_series[3]", "trap(f_heat)"),
        )

    def test_thermo_keywords_computes_and_fixes(self):
        self.compare(
            CRYSTAL,
            """
            compute t left temp
            fix hold left setforce 0.0 NULL NULL
            variable a equal c_t*2+c_t[1]-c_thermo_press[4]
            variable b equal f_hold[1]+pe+ke+press*vol/atoms+step*dt+time
            variable c equal "v_a * xlat + lx"
            thermo_style custom step temp pe press v_a v_b v_c
            """,
            NVE,
            show("temp", "pe", "etotal", "press", "step", "atoms", "vol", "density", "v_c"),
        )

    def test_per_atom_values(self):
        self.compare(
            MOLECULES,
            """
            variable shift equal step/10
            variable a atom id+type*mass+mol+q+v_shift
            variable b atom x*vx+y*vy+z*vz
            variable c atom sqrt(fx^2+fy^2+fz^2)*(x>3)+v_a
            variable one equal x[7]+vy[150]+fz[33]+type[2]+v_b[12]
            thermo_style custom step v_one
            """,
            dump("id v_a v_b v_c", every=30),
            NVE,
            files={"chains.data": chains()},
        )


class Building(Commands):
    def filled(self, name, *parts):
        return [*parts, "mass * 1.0\npair_style soft 1.3\npair_coeff * * 1.0", snapshot(name)]

    def lattice(self, name, line, cells="-1 2 0 3 0.5 3.5", before=""):
        # loop geom hashes the positions, so the velocities check their every bit.
        building = f"{before}\nlattice {line}\nregion box block {cells}\ncreate_box 1 box"
        return self.filled(
            name,
            building,
            "create_atoms 1 box\nmass 1 1.0\nvelocity all create 1.0 5 loop geom",
            # No energy: lmp misses a few pairs of a perfect lattice in some of these boxes.
            "thermo_style custom step atoms vol xlat ylat zlat",
        )

    def test_lattices(self):
        names = ["sc", "bcc", "fcc", "hcp", "diamond"]
        self.compare_each(
            *(self.lattice(name, f"{name} 0.9") for name in names),
            *(self.lattice(f"{name}_metal", f"{name} 3.1", before="units metal") for name in names),
        )

    def test_plane_lattices(self):
        self.compare_each(
            *(
                self.lattice(name, f"{name} 0.8", "0 7 -2 3 -0.1 0.1", "dimension 2")
                for name in ("sq", "sq2", "hex")
            )
        )

    def test_oriented_lattices(self):
        def oriented(name, line):
            box = f"boundary s s s\nlattice {line}\nregion box block 0 2.05 0 2.05 0 2.05"
            keywords = "thermo_style custom step atoms pe vol xlat ylat zlat"
            return self.filled(name, box, "create_box 1 box\ncreate_atoms 1 box", keywords)

        self.compare_each(
            oriented("origin", "fcc 0.9 origin 0.1 0.25 0.6"),
            oriented("turned", "fcc 0.9 orient x 1 1 0 orient y -1 1 0 orient z 0 0 1"),
            oriented(
                "both",
                "bcc 0.9 orient x 1 1 1 orient y -1 1 0 orient z -1 -1 2 origin 0.1 0.2 0.3",
            ),
        )

    def test_sites_on_the_faces(self):
        self.compare_each(
            *(
                self.lattice(f"face_{b}", "sc 1.0", "0 3 0 3 0 3", f"boundary {b} p {b}")
                for b in "fsm"
            )
        )

    def test_regions(self):
        regions = [
            "block 1 3.2 INF 2.2 EDGE 4.1",
            "block 1 3.2 EDGE 2.2 0.9 INF side out",
            "block 1.1 3.2 0.3 5.2 2.1 4.1 units box",
            "prism 0.6 3.1 0.7 3.3 0.4 3.2 1.03 -0.52 0.77",
            "sphere 2.4 2.5 2.6 1.8",
            "sphere 3 3 3 2.7 side out units box",
            "cylinder x 2 2.1 1.37 0.7 3.8",
            "cylinder y 2 3.1 1.37 INF INF side out",
            "cylinder z 2.5 2.1 1.6 EDGE 3.3 units box",
            "plane 2.1 2 2 1 -2 0.5",
            "plane 2.1 2 2 0 1 1.1 side out units box",
            "union 3 r0 r4 r6",
            "intersect 2 r1 r4",
            "intersect 2 r11 r9 side out",
        ]
        lines = []
        for count, region in enumerate(regions):
            lines += [f"region r{count} {region}\ngroup g{count} region r{count}"]
            lines += [dump("id", f"r{count}.dump", f"g{count}")]
        self.compare(crystal("0 5 0 5 0 5"), *lines, "run 0")

    def test_create_atoms(self):
        building = """
            lattice fcc 0.7
            region box block 0 5 0 5 0 5
            create_box 3 box
            region ball sphere 1 1 1 1.6
            region rod cylinder z 3.5 3.5 0.8 INF INF
            create_atoms 2 region ball
            create_atoms 3 single 4.2 0.3 4.1
            create_atoms 1 region rod
            create_atoms 3 single 0.4 7.7 0.2 units box
            """
        self.compare(*self.filled("atoms", building))

    def test_a_tilted_box(self):
        self.compare(TILTED, BOX, dump("id type x y z ix iy iz", every=60), NVE)

    def test_sites_on_tilted_faces(self):
        self.compare(crystal(tilt="1 -1 1"), dump("id type xu yu zu vx"), NVE)

    def test_delete_atoms_then_velocities(self):
        self.compare(
            CRYSTAL,
            """
            region hole sphere 2 2 2 1.2
            region top block INF INF INF INF 3.2 INF
            delete_atoms region hole
            delete_atoms region top
            velocity all create 1.0 31
            """,
            dump(),
            NVE,
        )

    def test_replicate_atoms(self):
        self.compare(crystal("0 3 0 2 0 2"), "replicate 2 1 3", dump(), NVE)

    def test_replicate_molecules_across_boundaries(self):
        for tilt in (None, (1.8, -0.9, 1.2)):
            with self.subTest(tilt=tilt):
                self.compare(
                    MOLECULES,
                    "replicate 2 2 1",
                    dump("id mol type q xu yu zu vx"),
                    NVE,
                    files={"chains.data": chains(tilt=tilt)},
                )

    def test_change_box(self):
        self.compare(
            CRYSTAL,
            BOX,
            "change_box all x final -0.1 4.2 y final 0 3.9 remap",
            snapshot("remapped"),
            "change_box all z final -1.0 8.5 units box",
            snapshot("widened"),
            "change_box left x final -0.3 7.3 remap units box",
            NVE,
        )

    def test_change_box_first_wraps_atoms_and_shrinks_the_old_box(self):
        start = "fix move all nve\nrun 7"
        self.compare_each(
            [CRYSTAL, start, "change_box all x final 0 5", "run 13"],
            [crystal(boundary="p s m"), BOX, "change_box all z final -1 5 remap", NVE],
            [crystal(boundary="p s f"), BOX, start, "change_box all z final -1 5", "run 13"],
        )

    def test_mass_and_set(self):
        self.compare(
            MOLECULES,
            """
            region slab block 2 4 INF INF INF INF
            group some id 100:120
            set atom 5 type 2
            set atom 10*14 charge 0.25
            set type 2 charge -0.15
            set group some type 1 charge 0.1
            set region slab charge 0.05
            set atom 195* type 2
            mass * 2.0
            mass 2* 3.0
            """,
            dump("id type q mass"),
            NVE,
            files={"chains.data": chains()},
        )

    def test_groups(self):
        groups = {
            "a": "type 2",
            "b": "id 3 17 40:60 100:200:7",
            "c": "id <= 90",
            "d": "id <> 70 150",
            "e": "type != 2",
            "f": "union a b",
            "g": "subtract all a c",
            "h": "intersect c d e",
            "i": "id > 250",
        }
        lines = [f"group {name} {rule}" for name, rule in groups.items()] + ["group i id 1 2"]
        dumps = [dump("id", f"{name}.dump", name) for name in groups]
        self.compare(CRYSTAL, *lines, *dumps, "run 0")


class Systems(Commands):
    def test_units(self):
        def argon(units, epsilon):
            return [
                f"""
                units {units}
                atom_style charge
                lattice fcc 5.4
                region box block 0 4 0 4 0 4
                create_box 1 box
                create_atoms 1 box
                mass 1 39.9
                set atom 1*128 charge 0.02
                set atom 129* charge -0.02
                pair_style lj/cut/coul/cut 8.0
                pair_coeff 1 1 {epsilon} 3.4
                velocity all create 200.0 3
                fix move all npt temp 200.0 200.0 $(100*dt) iso 50.0 50.0 $(500*dt)
                thermo_style custom step time temp ke evdwl ecoul press density
                thermo 20
                run 60
                """
            ]

        self.compare_each(argon("real", 0.238), argon("metal", 0.0103))

    def test_two_dimensions(self):
        self.compare(
            SHEET,
            "thermo_style custom step temp pe press vol density pxx pyy pxy",
            "fix push all addforce 0.0 0.0 0.5\nfix flat all enforce2d",
            dump(every=60),
            NVE,
        )

    def test_shrink_wrapped_boundaries(self):
        def surface(boundary, cells="0 4 0 4 0 4"):
            return [crystal(cells, boundary), BOX, "fix move all nve\nrun 100"]

        self.compare_each(
            surface("s s s"),
            surface("p m s", "0 4 -0.1 4.2 0 3"),
            surface("p p sm"),
            surface("ms p p"),
        )

    def test_a_tilted_box_that_shrinks(self):
        system = crystal("0.1 3.1 0.07 3.07 0.13 3.13", "p p s", tilt="1 -1 1")
        self.compare(system, BOX, dump("id x y z xs ys zs"), NVE)

    def test_a_box_thinner_than_the_cutoff(self):
        self.compare(crystal("0 8 0 1 0 2"), NVE)

    def test_atom_styles(self):
        styles = ["atomic", "charge", "bond", "angle", "molecular", "full"]

        def system(style):
            lines = [f"atom_style {style}\nread_data {style}.data"]
            lines += ["pair_style lj/cut 2.0\npair_coeff * * 1.0 0.9"]
            if style in styles[2:]:
                lines += ["bond_style harmonic\nbond_coeff * 50.0 1.0"]
            if style in styles[3:]:
                lines += ["angle_style cosine\nangle_coeff * 2.0"]
            return [*lines, dump("id type x y z ix vx", f"{style}.dump"), NVE]

        files = {f"{style}.data": chains(style) for style in styles}
        self.compare_each(*map(system, styles), files=files)

    def test_coeffs_in_data_files(self):
        bonded = "Bond Coeffs\n\n1 60 1.0\n2 5 1.8\n\nAngle Coeffs # harmonic\n\n1 9 120\n2 8 130"
        pairs = {
            "pair.data": "Pair Coeffs # lj/cut\n\n1 1.0 0.9\n2 0.5 1.0",
            "pairij.data": "PairIJ Coeffs\n\n1 1 1.0 0.9\n1 2 0.2 0.8 1.9\n2 2 0.5 1.0",
        }
        styles = (
            "atom_style angle\npair_style lj/cut 2.4\nbond_style harmonic\nangle_style harmonic"
        )
        self.compare_each(
            *([styles, f"read_data {name}", NVE] for name in pairs),
            files={
                name: chains("angle", coeffs=f"{text}\n\n{bonded}") for name, text in pairs.items()
            },
        )

    def test_dihedrals_and_impropers_without_a_style(self):
        counts = "200 atoms\n1 dihedrals\n1 impropers\n1 dihedral types\n1 improper types"
        sections = "Dihedrals\n\n1 1 1 2 3 4\n\nImpropers\n\n1 1 5 6 7 8"
        data = chains(coeffs=sections).replace("200 atoms", counts)
        self.compare(MOLECULES, NVE, files={"chains.data": data})

    def test_type_labels_mean_their_numbers(self):
        script = with_all_digits(join(MOLECULES, NVE))
        theirs = self.lmp(script, files={"chains.data": chains()})
        script = script.replace("pair_coeff 1 1", "pair_coeff A A")
        script = script.replace("pair_coeff 2 2", "pair_coeff B B")
        ours = self.simulate(script, files={"chains.data": chains(labels=True)}, ranks=3)
        self.assert_same_tables(ours.tables, theirs.tables)


class Velocities(Commands):
    def velocities(self, system, *commands):
        steps = [join(line, snapshot(f"v{count}")) for count, line in enumerate(commands)]
        self.compare(system, *steps)

    def test_create(self):
        self.velocities(
            CRYSTAL,
            "velocity all create 2.0 11 dist uniform loop all mom no",
            "velocity all create 2.0 12 dist gaussian",
            "velocity all create 2.0 13 loop geom",
            "velocity all create 2.0 14 dist gaussian loop geom mom yes rot yes",
            "velocity left create 0.5 15 dist gaussian rot yes",
            "velocity right create 0.5 16 sum yes",
        )

    def test_create_with_a_compute(self):
        self.velocities(
            join(CRYSTAL, "compute t left temp\ncompute p left temp/partial 1 0 1"),
            "velocity left create 0.7 21 temp t",
            "velocity left create 0.7 22 temp p",
            "velocity left scale 0.2 temp p",
        )

    def test_create_in_two_dimensions(self):
        self.velocities(
            SHEET,
            "velocity all create 1.0 31 dist gaussian rot yes",
            "velocity all create 1.0 32 loop geom",
        )

    def test_rotation_is_taken_from_unwrapped_positions(self):
        script = [MOLECULES, "velocity all create 1.0 41 rot yes", snapshot("atoms")]
        self.compare(*script, files={"chains.data": chains()})

    def test_variables_are_not_in_lattice_units(self):
        variables = "variable a atom 0.1*x\nvariable b equal 0.3"
        self.velocities(CRYSTAL, variables, "velocity left set v_a v_b 0.2 sum yes")

    def test_set_scale_and_ramp(self):
        self.velocities(
            CRYSTAL,
            "velocity all scale 0.6",
            "velocity left scale 2.0",
            "velocity left set 0.5 NULL -0.25",
            "velocity right set NULL 1.0 0.5 sum yes units box",
            "velocity all ramp vx 0.0 2.0 y 0.7 3.1",
            "velocity left ramp vz -1.0 1.0 x 0.0 2.0 sum yes units box",
        )


class Forces(Commands):
    def stages(self, system, *changes, **options):
        runs = [join(change, "run 20") for change in changes]
        self.compare(system, "fix move all nve", *runs, **options)

    def test_pair_coeff_wildcards_and_cutoffs(self):
        self.stages(
            CRYSTAL,
            "pair_coeff * * 0.9 1.0 2.0",
            "pair_coeff 1 2* 0.5 0.95 3.1",
            "pair_coeff *2 2 1.1 1.0\npair_coeff 1*1 1 1.0 1.0 1.5",
            "pair_style lj/cut 2.2",
        )

    def test_mixing(self):
        rules = ["arithmetic", "sixthpower", "geometric"]
        self.stages(
            join(CRYSTAL, "pair_coeff 2 2 0.6 1.1 2.9"), *(f"pair_modify mix {r}" for r in rules)
        )

    def test_shift_and_tail(self):
        self.stages(
            join(CRYSTAL, "thermo_style custom step pe epair evdwl etail press pxx pxy"),
            "pair_modify shift yes",
            "pair_modify shift no tail yes",
            "unfix move\nfix move all npt temp 1.0 1.0 0.5 iso 1.0 1.0 1.0",
        )

    def test_coulomb_cutoffs(self):
        self.stages(
            MOLECULES,
            "pair_coeff 1 2 0.8 0.9 2.0",
            "pair_coeff 1 1 1.0 0.95 2.8 1.9\npair_modify shift yes",
            "pair_style lj/cut/coul/cut 2.3\npair_coeff * * 1.0 0.9",
            files={"chains.data": chains()},
        )

    def test_soft(self):
        self.stages(
            CRYSTAL,
            "pair_style soft 1.5\npair_coeff 1 1 10.0\npair_coeff 2 2 4.0 1.9",
            "pair_coeff 1 2 20.0 1.3",
        )

    def metal(self, pair, edge=3.6):
        self.compare(
            f"""
            units metal
            lattice fcc {edge}
            region box block 0 4 0 4 0 3
            create_box 2 box
            create_atoms 1 box
            group some id 1:192:3
            set group some type 2
            """,
            pair,
            """
            velocity all create 1500.0 8
            neighbor 0.5 bin
            timestep 0.003
            thermo_style custom step temp pe press pxy fmax density
            thermo 20
            """,
            NVE,
        )

    def test_eam_with_one_element(self):
        self.metal("pair_style eam\npair_coeff * * Cu_u3.eam")

    def test_eam_with_two_elements_on_different_grids(self):
        self.metal("pair_style eam\npair_coeff 1 1 Cu_u3.eam\npair_coeff 2 2 Ag_u3.eam", 3.8)

    def test_eam_alloy(self):
        self.metal("pair_style eam/alloy\npair_coeff * * CuNi.eam.alloy Cu Ni")

    def test_eam_fs(self):
        self.metal(f"pair_style eam/fs\npair_coeff * * {POTENTIALS}/NiAlH_jea.eam.fs Al Ni", 3.9)

    def test_bonds_and_angles(self):
        self.stages(
            MOLECULES,
            "bond_coeff 1*2 60.0 0.95\nangle_coeff * 20.0 140.0",
            "angle_style cosine\nangle_coeff 1 3.0\nangle_coeff 2 1.5",
            files={"chains.data": chains()},
        )

    def test_fene(self):
        fene = "special_bonds fene\nbond_style fene\nbond_coeff * 30.0 1.5 1.0 1.0"
        self.compare(MOLECULES, fene, NVE, files={"chains.data": chains()})

    def test_special_bonds_take_the_shortest_path(self):
        self.stages(
            MOLECULES,
            "special_bonds lj/coul 0.2 0.4 0.7",
            "special_bonds lj 0.0 1.0 0.5",
            "special_bonds coul 1.0 0.0 1.0",
            "special_bonds lj/coul 1.0 1.0 1.0",
            files={"chains.data": chains(rings=True)},
        )

    def test_molecules_in_a_tilted_box(self):
        self.compare(MOLECULES, NVE, files={"chains.data": chains(tilt=(1.8, -0.9, 1.2))})

    def test_the_rebuild_schedule_decides_which_pairs_are_missed(self):
        schedules = ["every 15 delay 0 check no", "every 4 delay 12 check yes", "every 7 delay 0"]
        self.stages(
            join(CRYSTAL, "velocity all scale 4.0\nneighbor 0.1 bin"),
            *(f"neigh_modify {schedule}" for schedule in schedules),
            "neigh_modify every 1 delay 9",
        )

    def test_excluded_types(self):
        self.stages(CRYSTAL, "neigh_modify exclude type 2 2", "neigh_modify exclude type 2 1")

    def test_hints(self):
        self.compare(
            "processors * * *\nnewton off\natom_modify map array sort 10 2.0",
            CRYSTAL,
            """
            comm_style brick
            comm_modify cutoff 4.0 vel yes
            neigh_modify one 3000 page 200000 binsize 1.7
            balance 1.0 shift xy 5 1.05
            fix even all balance 20 1.0 shift z 5 1.05
            run_style verlet
            """,
            NVE,
        )


class Integrators(Commands):
    def ensemble(self, system, fix, *more):
        self.compare(system, BOX, f"fix bath {fix}", *more, "run 100")

    def test_nve_on_a_group(self):
        self.ensemble(CRYSTAL, "left nve")

    def test_nvt(self):
        self.ensemble(CRYSTAL, "all nvt temp 1.5 0.7 0.2")

    def test_nvt_on_a_group(self):
        self.ensemble(CRYSTAL, "left nvt temp 1.0 1.0 0.1", "fix move right nve")

    def test_nvt_with_a_partial_temperature(self):
        modify = "compute t all temp/partial 1 1 0\nfix_modify bath temp t"
        self.ensemble(CRYSTAL, "all nvt temp 1.0 2.0 0.1", modify)

    def test_npt_iso(self):
        self.ensemble(CRYSTAL, "all npt temp 1.5 1.0 0.2 iso 0.5 3.0 1.0")

    def test_npt_aniso(self):
        self.ensemble(CRYSTAL, "all npt temp 1.0 1.0 0.2 aniso 2.0 1.0 1.0")

    def test_npt_with_unequal_targets(self):
        self.ensemble(
            CRYSTAL, "all npt temp 1.0 1.2 0.2 x 1.0 2.0 1.0 y 4.0 4.0 2.0 z 0.0 -1.0 1.5"
        )

    def test_npt_on_one_axis(self):
        self.ensemble(crystal(boundary="s p p"), "all npt temp 1.0 1.0 0.2 z 1.0 1.0 1.0")

    def test_npt_in_a_tilted_box(self):
        self.ensemble(TILTED, "all npt temp 1.0 1.0 0.2 x 1.0 1.0 1.0 y 3.0 3.0 1.0 z 2.0 2.0 1.0")

    def test_npt_in_two_dimensions(self):
        self.compare_each(
            *(
                [SHEET, BOX, f"fix bath all npt temp 0.8 0.8 0.2 {kind} 1.0 2.0 1.0\nrun 100"]
                for kind in ("iso", "aniso")
            )
        )

    def test_npt_on_molecules(self):
        fix = "fix bath all npt temp 1.0 1.0 0.2 iso 1.0 1.0 2.0\nrun 60"
        self.compare(MOLECULES, fix, files={"chains.data": chains()})

    def test_the_chains_outlast_a_run_and_report_their_energy(self):
        keywords = "thermo_style custom step temp pe vol f_bath"
        self.compare_each(
            *(
                [CRYSTAL, f"fix bath all {fix}", keywords, "run 40\ntimestep 0.003\nrun 40"]
                for fix in ("nvt temp 1.5 1.0 0.2", "npt temp 1.5 1.0 0.2 aniso 1.0 2.0 1.0")
            )
        )

    def test_npt_on_some_atoms_or_some_axes(self):
        keywords = "thermo_style custom step temp press vol f_bath"
        self.compare_each(
            *(
                [system, f"fix bath {group} npt temp 1.5 1.0 0.2 {pressure}", keywords, "run 40"]
                for system, group, pressure in [
                    (CRYSTAL, "left", "iso 1.0 2.0 5.0"),
                    (CRYSTAL, "all", "y 1.0 2.0 5.0 z 0.0 0.0 3.0"),
                    (SHEET, "all", "x 1.0 2.0 5.0 y 1.0 2.0 5.0"),
                    (SHEET, "all", "aniso 1.0 2.0 5.0"),
                ]
            )
        )

    def test_time_may_run_backwards(self):
        self.compare(CRYSTAL, "fix move all nve\nrun 20\ntimestep -0.005\nrun 20")

    def test_temp_rescale(self):
        self.compare(
            CRYSTAL,
            """
            compute t right temp/partial 0 1 1
            fix a left temp/rescale 10 1.5 0.5 0.05 0.6
            fix b right temp/rescale 4 1.0 1.0 0.2 1.0
            fix_modify b temp t
            thermo_style custom step temp c_t pe f_a f_b
            """,
            NVE,
        )

    def test_langevin_at_zero_temperature_is_a_drag(self):
        metal = """
            units metal
            lattice fcc 3.6
            region box block 0 3 0 3 0 3
            create_box 1 box
            create_atoms 1 box
            pair_style eam
            pair_coeff 1 1 Cu_u3.eam
            velocity all create 900.0 8
            fix bath all langevin 0.0 0.0 0.05 17
            """
        partial = "compute t left temp/partial 1 0 1\nfix_modify bath temp t"
        drag = "fix bath left langevin 0.0 0.0 0.3 17"
        self.compare_each([CRYSTAL, drag, NVE], [CRYSTAL, drag, partial, NVE], [metal, NVE])

    def test_langevin_brings_a_gas_to_its_temperature(self):
        # 1,000 free atoms over 50 damping times: the mean scatters by 0.5%.
        for units, target, ramp in [("lj", 2.0, 2.0), ("real", 300.0, 300.0), ("metal", 100, 500)]:
            script = join(f"""
                units {units}
                lattice sc {0.01 if units == "lj" else 10.0}
                region box block 0 10 0 10 0 10
                create_box 2 box
                create_atoms 1 box
                set atom 1*500 type 2
                mass 1 4.0
                mass 2 30.0
                pair_style soft 1.0
                pair_coeff * * 0.0
                fix move all nve
                fix bath all langevin {target} {ramp} $(10*dt) 271
                thermo 10
                run 1000
                """)
            with self.subTest(units):
                table = self.simulate(script, "--threads", 1, ranks=3).tables[0]
                self.assert_near(table.later_mean("Temp"), 0.25 * target + 0.75 * ramp, 0.02)

    def test_several_runs_in_a_row(self):
        self.compare(
            CRYSTAL,
            """
            thermo_style custom step dt time temp pe press
            fix move all nve
            run 13
            run 0
            timestep 0.002
            run 31 post no
            thermo_style custom step dt temp pe press
            reset_timestep 1005
            run 25
            unfix move
            run 5
            fix move left nve
            thermo 0
            run 20
            """,
        )

    def test_time_follows_a_reset_step(self):
        # As in lmp of 22 Jul 2025. Older versions let the time stand still across a reset.
        lines = "run 10\ntimestep 0.002\nrun 10\nreset_timestep 1000\nrun 10"
        back = "reset_timestep 25\nrun 10"
        run = self.simulate(join(CRYSTAL, "thermo_style custom step time", lines, back), ranks=3)
        self.assert_near(run.tables[2]["Time"][-1], 10 * 0.005 + 1000 * 0.002, 1e-10)
        self.assertEqual(run.tables[3]["Time"], [0, 0.02])

    def test_fire_starts_at_rest(self):
        self.compare(CRYSTAL, "min_style fire\nminimize 0 0 0 0\nrun 0")

    def test_minimisers_find_a_vacancys_energy(self):
        relax = """
            units metal
            lattice fcc 3.615
            region box block 0 3 0 3 0 3
            create_box 1 box
            create_atoms 1 box
            region one sphere 1 1 1 0.1
            delete_atoms region one
            pair_style eam
            pair_coeff 1 1 Cu_u3.eam
            thermo_style custom step pe fnorm
            """
        for style in ("cg", "fire"):
            script = with_all_digits(join(relax, f"min_style {style}\nminimize 0 1e-6 2000 20000"))
            with self.subTest(style):
                ours, theirs = self.simulate(script, ranks=3).tables[0], self.lmp(script).tables[0]
                self.assert_same_table(ours.until(0), theirs.until(0))
                self.assertAlmostEqual(ours["PotEng"][-1], theirs["PotEng"][-1], delta=1e-5)


class Fixes(Commands):
    def fix(self, system, line, outputs, *more):
        keywords = " ".join(f"f_it{output}" for output in outputs)
        style = f"thermo_style custom step temp pe etotal press fnorm {keywords}"
        self.compare(system, f"fix it {line}", *more, style, NVE)

    def test_setforce(self):
        self.fix(SOFT, "left setforce 0.1 NULL 0.0", ["[1]", "[2]", "[3]"])

    def test_addforce(self):
        outputs = ["", "[1]", "[2]", "[3]"]
        self.fix(CRYSTAL, "left addforce 0.5 -0.2 0.1", outputs, "fix_modify it energy yes")

    def test_aveforce(self):
        self.fix(SOFT, "left aveforce 0.3 NULL 0.0", ["[1]", "[2]", "[3]"])

    def test_fixes_act_in_their_order(self):
        more = "fix b all addforce 0.1 0.2 0.3\nfix c right aveforce 0.0 0.0 NULL"
        again = "fix it left setforce 0.0 NULL 0.5"
        self.fix(SOFT, "left setforce 1.0 1.0 1.0", ["[1]", "[3]"], more, again)

    def test_indent(self):
        outputs = ["", "[1]", "[2]", "[3]"]
        line = "all indent 10.0 sphere 0.1 2.1 1.9 1.1"
        self.fix(CRYSTAL, line, outputs, "fix_modify it energy yes")

    def test_a_moving_indenter(self):
        system = join(crystal(boundary="p p s"), "variable z equal 8.5-step*dt*2")
        self.fix(system, "right indent 50.0 sphere 4.0 3.0 v_z 2.0 units box", ["", "[3]"])

    def test_reflecting_walls(self):
        self.compare(
            crystal("-0.1 3.6 0 4 -0.1 3.6", "f p f"),
            """
            velocity all scale 4.0
            fix a all wall/reflect xlo EDGE xhi EDGE zlo -0.05
            fix b all wall/reflect zhi 5.95 units box
            """,
            dump(every=60),
            NVE,
        )

    def test_adapt(self):
        self.compare(
            CRYSTAL,
            """
            pair_style soft 1.4
            pair_coeff * * 1.0
            variable a equal ramp(2,30)
            variable b equal 5+step/10
            fix one all adapt 1 pair soft a 1 1 v_a
            fix two all adapt 7 pair soft a * 2 v_b
            """,
            NVE,
            "unfix one\nrun 20",
        )

    def test_ave_time_scalars(self):
        self.compare(
            CRYSTAL,
            """
            compute t left temp
            variable e equal c_thermo_pe*2+vol
            fix a all ave/time 2 5 20 c_t v_e c_thermo_press[4] file a.txt
            fix b all ave/time 5 2 10 c_thermo_pe mode scalar ave running file b.txt
            fix c all ave/time 20 1 20 f_a[2] c_t[*] ave one file c.txt
            thermo_style custom step f_a[1] f_a[2] f_a[3] f_b f_c[1] f_c[7]
            """,
            NVE,
            "run 40",
        )

    def test_ave_time_vectors(self):
        self.compare(
            CRYSTAL,
            """
            compute t left temp
            fix a all ave/time 5 4 20 c_t c_thermo_temp mode vector file a.txt
            fix b all ave/time 10 2 20 c_thermo_press mode vector ave running file b.txt
            """,
            NVE,
        )


class Computes(Commands):
    def computes(self, system, lines, keywords, **options):
        self.compare(system, lines, f"thermo_style custom step {keywords}", NVE, **options)

    def test_temperatures(self):
        self.computes(
            CRYSTAL,
            "compute t left temp\ncompute p right temp/partial 1 0 1",
            "c_t c_t[1] c_t[4] c_t[6] c_p c_p[1] c_p[2] c_p[5]",
        )

    def test_energy_and_pressure(self):
        self.computes(
            MOLECULES,
            """
            group some id 1:80
            compute t some temp
            compute e all pe
            compute p all pressure t
            """,
            "c_e c_p c_p[1] c_p[2] c_p[3] c_p[4] c_p[5] c_p[6] c_thermo_pe c_thermo_temp",
            files={"chains.data": chains()},
        )

    def test_parts_of_energy_and_pressure(self):
        self.computes(
            MOLECULES,
            """
            compute a all pe pair
            compute b all pe bond angle
            compute c all pressure NULL virial
            compute d all pressure thermo_temp ke bond
            """,
            "c_a c_b c_c c_c[4] c_d",
            files={"chains.data": chains()},
        )

    def test_rdf(self):
        self.compare(
            CRYSTAL,
            """
            compute a all rdf 23
            compute b all rdf 17 1 1 1 2 2 * cutoff 2.3
            compute c left rdf 11
            fix a all ave/time 10 3 30 c_a[*] mode vector file a.txt
            fix b all ave/time 10 2 20 c_b[*] mode vector ave running file b.txt
            fix c all ave/time 30 1 30 c_c[2] c_c[3] mode vector file c.txt
            """,
            NVE,
        )

    def test_rdf_keeps_its_last_values_after_a_run(self):
        lines = "compute a all rdf 20\nthermo_style custom step c_a[10][2]"
        self.compare(CRYSTAL, lines, NVE, show("c_a[12][3]"))

    def test_msd_of_an_atom_made_later(self):
        self.compare(
            crystal(boundary="p p f"),
            "compute a all msd\nchange_box all z final -1 7\ncreate_atoms 1 single 1 1 5.5",
            "thermo_style custom step c_a[4]",
            NVE,
        )

    def test_rdf_in_two_dimensions(self):
        lines = "compute a all rdf 19\nfix a all ave/time 10 3 30 c_a[*] mode vector file a.txt"
        self.compare(SHEET, lines, NVE)

    def test_msd_and_vacf(self):
        self.computes(
            TILTED,
            """
            velocity left set 2.0 0.0 -3.0 sum yes
            compute a all msd
            compute b left msd com yes
            compute v right vacf
            """,
            " ".join(f"c_{name}[{index}]" for name in "abv" for index in (1, 2, 3, 4)),
        )

    def test_uncompute_and_a_new_origin(self):
        start = "compute a all msd\nthermo_style custom step c_a[4]"
        self.compare(CRYSTAL, start, NVE, "thermo_style one\nuncompute a", start, "run 40")


class Output(Commands):
    def test_thermo_keywords(self):
        self.compare(
            "lattice hcp 1.0",
            MOLECULES,
            """
            pair_modify tail yes
            thermo_style custom step dt time atoms temp press pe ke etotal epair emol evdwl ecoul &
                ebond eangle etail vol density lx ly lz xy xz yz xlat ylat zlat &
                pxx pyy pzz pxy pxz pyz fmax fnorm
            """,
            NVE,
            "thermo_modify norm no\nrun 20\nthermo_style one\nrun 20",
            files={"chains.data": chains(tilt=(1.8, -0.9, 1.2))},
        )

    def test_thermo_modify(self):
        self.compare(
            CRYSTAL,
            """
            compute t left temp/partial 1 1 0
            thermo_style custom step temp ke etotal press pxx pzz
            thermo_modify temp t norm no flush yes lost error
            """,
            NVE,
            "thermo_modify norm yes\nrun 20",
        )

    def test_lost_atoms_may_be_ignored(self):
        self.compare(
            crystal("-0.1 3.6 0 4 0 4", "f p p"),
            "velocity all scale 5.0\nthermo_style custom step atoms pe\nthermo_modify lost ignore",
            NVE,
        )

    def test_dumps_in_their_default_formats(self):
        def dumps(system, name):
            styles = {"atom": "", "xyz": "", "custom": "id type x y z vx fz"}
            lines = [
                f"dump {style} left {style} 30 {name}.{style}.txt {columns}\n"
                f"dump_modify {style} sort id"
                for style, columns in styles.items()
            ]
            return [system, *lines, NVE]

        self.compare_each(dumps(crystal(boundary="p s m"), "open"), dumps(TILTED, "tilted"))

    def test_dump_columns(self):
        columns = "id mol type mass q x y z xs ys zs xu yu zu ix iy iz vx vy vz fx fy fz"
        files = {"chains.data": chains(tilt=(1.8, -0.9, 1.2))}
        self.compare(MOLECULES, dump(columns, every=30), NVE, files=files)

    def test_dump_schedule_and_formats(self):
        self.compare(
            CRYSTAL,
            """
            dump a left custom 25 frame.*.dump id x
            dump_modify a sort id format line "%d %.14e"
            dump b right atom 20 b.dump
            dump_modify b sort id format line "%d %d %.14g %.14g %.14g"
            """,
            NVE,
            "run 20\nundump b\nrun 20",
        )


if __name__ == "__main__":
    skip_without("lmp", POTENTIALS)
    unittest.main()
