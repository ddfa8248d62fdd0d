"""One digest, one thermo table and the same files on any layout; and what a step moves."""

import unittest

from support.command import REFERENCE
from support.lammps import (
    EXAMPLES,
    MOLECULES,
    POTENTIALS,
    ScriptTest,
    chains,
    crystal,
    join,
    made_up_metal,
    variable_flags,
    with_all_digits,
)
from support.md_scripts import EVERYDAY, TRIPLET_FILES, covalent

METAL, METAL_FILES = made_up_metal()
FILES = {"chains.data": chains(tilt=(1.8, -0.9, 1.2), rings=True), **METAL_FILES, **TRIPLET_FILES}
OUTPUTS = """
    dump all all custom 30 all.out id type x y z ix iy iz vx vy vz fx fy fz
    dump_modify all format float %.17g
    """
SCRIPTS = {
    "tilted npt": join(
        crystal("0 6 0 5 0 4", tilt="2 -1 1"),
        "fix bath all npt temp 1.5 2.0 0.2 x 1.0 1.0 1.0 y 3.0 3.0 1.0 z 0.0 2.0 1.0",
    ),
    "thin box": join(crystal("0 3 0 1 0 2"), "fix bath all nvt temp 2.0 2.0 0.2"),
    # The bonds of type 2 are longer than the cutoff and the skin.
    "molecules": join(
        MOLECULES,
        """
        replicate 2 1 1
        pair_style lj/cut/coul/cut 1.1 1.2
        pair_coeff * * 1.0 0.95
        velocity all create 1.0 5 dist gaussian rot yes
        fix move all nve
        """,
    ),
    "metal": join(METAL, "velocity all create 3000.0 5 loop geom\nfix move all nve\nthermo 20"),
    "minimize": join(
        crystal(boundary="p p s"),
        """
        fix move all nve
        run 30
        minimize 0 1e-8 25 200
        min_style fire
        minimize 0 1e-8 25 200
        """,
    ),
    "droplet": join("""
        lattice fcc 0.8442
        region box block 0 60 0 50 0 40
        create_box 1 box
        region drop sphere 56 5 20 3.1
        create_atoms 1 region drop
        mass 1 1.0
        pair_style lj/cut 2.5
        pair_coeff 1 1 1.0 1.0
        velocity all create 0.7 5
        velocity all set 12.0 0.0 0.0 sum yes units box
        fix move all nve
        """),
    "every fix and compute": join(
        crystal("-0.1 4.6 0 4 0 4", "f p p"),
        """
        pair_style soft 1.4
        pair_coeff * * 10.0
        group few id 1:300:9
        variable a equal ramp(10,30)
        variable y equal 3+step/100
        compute t left temp
        compute part right temp/partial 0 1 1
        compute e all pe
        compute p all pressure t
        compute g all rdf 20
        compute m right msd com yes
        compute v all vacf
        fix move all nve
        fix grow all adapt 1 pair soft a * * v_a
        fix bath left langevin 1.0 2.0 0.5 77
        fix scale right temp/rescale 10 1.0 1.0 0.01 0.5
        fix_modify scale temp part
        fix add left addforce 0.1 0.2 0.3
        fix mean right aveforce NULL 0.1 0.0
        fix tip all indent 10.0 sphere 4.0 v_y 3.0 1.5 units box
        fix hold few setforce 0.0 NULL 0.0
        fix walls all wall/reflect xlo EDGE xhi EDGE
        fix g all ave/time 10 3 30 c_g[*] mode vector file rdf.out
        fix mean_p all ave/time 2 5 10 c_p ave running
        fix series all vector 10 c_e
        thermo_style custom step c_t c_part c_e c_p[4] c_m[4] c_v[4] f_scale f_add f_mean[2] &
            f_tip f_tip[1] f_hold[3] f_mean_p fmax fnorm
        """,
    ),
    "sw": covalent("sw", "A B"),
    "tersoff": covalent("tersoff", "A A"),
    "everyday fixes and computes": EVERYDAY,
    "two dimensions": join("""
        dimension 2
        boundary s p p
        lattice hex 0.9
        region box block 0 16 0 9 -0.25 0.25
        create_box 1 box
        create_atoms 1 box
        region hole sphere 8 4 0 2.5
        delete_atoms region hole
        mass 1 1.0
        pair_style lj/cut 2.5
        pair_coeff 1 1 1.0 1.0
        velocity all create 1.0 5
        fix move all nve
        fix bath all langevin 1.0 1.0 1.0 5
        fix flat all enforce2d
        """),
}


def layout(ranks, threads, devices, *more, **env):
    flags = ["--threads", threads, "--devices", devices, *more]
    return {"ranks": ranks, "flags": flags, "env": env}


HOST = [layout(ranks, threads, 0) for ranks in (1, 2, 3, 4) for threads in (1, 2)]
DEVICES = [
    layout(1, 1, 1),
    layout(1, 1, 4),
    layout(2, 1, 2),
    layout(1, 2, 2, "--host-share", 0.3),
]
GUARDED = [layout(2, 1, 2, "--host-share", 0.25, PARTITA_GUARD="1")]


class SameBits(ScriptTest):
    def vector_units(self):
        return [layout(1, 1, 0, **env) for env in self.present_units()]

    def result(self, script, arguments, ranks, flags, env):
        run = self.simulate(script, *arguments, *flags, files=FILES, ranks=ranks, env=env)
        self.assertGreater(run.summary["neighbor_builds"], 1)
        return {
            "tables": run.tables,
            "digest": run.summary["digest"],
            **{path.name: path.read_bytes() for path in run.folder.glob("*.out")},
        }

    def check(self, name, script, layouts, arguments=()):
        expected = self.result(script, arguments, **HOST[0])
        for each in layouts:
            with self.subTest(name, **each):
                result = self.result(script, arguments, **each)
                self.assertEqual([key for key in expected if result[key] != expected[key]], [])

    def check_benchmarks(self, layouts):
        if not all(path.is_dir() for path in (REFERENCE / "md", EXAMPLES, POTENTIALS)):
            self.skipTest("the reference data or LAMMPS's examples or potentials are missing")
        for name, size, steps in [("in.lj", 0.5, 45), ("in.chain", 1, 15), ("in.eam", 0.5, 25)]:
            script = (REFERENCE / "md/bench" / name).read_text()
            self.check(name, script, layouts, variable_flags({"size": size, "steps": steps}))

    def check_small_scripts(self, layouts):
        """All in one process, as starting it takes longer than they do."""
        ending = join(OUTPUTS, "run 90\nwrite_data data.out")
        scripts = (
            join(system, ending.replace(".out", f"{k}.out"))
            for k, system in enumerate(SCRIPTS.values())
        )
        script = with_all_digits("clear\n".join(scripts))
        self.check("small scripts", script.replace("%.15g", "%.17g"), layouts)


class BenchmarksOnTheHost(SameBits):
    def test_ranks_threads_and_vector_units(self):
        self.check_benchmarks(HOST[1:] + self.vector_units())


class BenchmarksOnDevices(SameBits):
    def test_devices_and_the_hosts_share(self):
        self.check_benchmarks(DEVICES)


class SmallOnTheHost(SameBits):
    def test_ranks_threads_and_vector_units(self):
        self.check_small_scripts(HOST[1:] + self.vector_units())


class SmallOnDevices(SameBits):
    def test_devices_and_the_hosts_share(self):
        self.check_small_scripts(DEVICES)

    def test_under_the_memory_guard(self):
        self.check_small_scripts(GUARDED)


class Traffic(ScriptTest):
    """A long cold bar: it is cut across, and no atom moves far enough for a rebuild."""

    EDGE, CELLS, CUTOFF, SKIN = 1.68, 8, 2.5, 0.3
    SCALARS_PER_PART = 1024

    def systems(self):
        """Scripts, and their bytes per ghost."""
        metal, _ = made_up_metal(f"0 120 0 {self.CELLS} 0 {self.CELLS}")
        yield join(metal, "pair_style lj/cut 2.5\npair_coeff 1 1 0.01 1.08"), 32
        yield metal, 40

    def ghosts(self, parts):
        """The fewest and the most. A single part has only its own images."""
        faces = 2 * parts if parts > 1 else 0
        side, density = self.CELLS * self.EDGE, 4 / self.EDGE**3
        # A lattice plane more or less may lie within reach.
        near, far = self.CUTOFF - self.EDGE / 2, self.CUTOFF + self.SKIN + self.EDGE / 2
        return faces * density * near * side**2, faces * density * far * (side + 2 * far) ** 2

    def check(self, keys, ranks, devices):
        parts = ranks * max(1, devices)
        fewest, most = self.ghosts(parts)
        for system, size in self.systems():
            script = join(system, "velocity all create 10.0 5\nfix move all nve\nrun ${steps}")
            flags = ["--threads", 1, "--devices", devices, "-var", "steps"]
            short, long = (
                self.simulate(script, *flags, steps, files=FILES, ranks=ranks).summary
                for steps in (2, 12)
            )
            self.assertEqual(short["neighbor_builds"], long["neighbor_builds"])
            limit = size * most + self.SCALARS_PER_PART * parts
            # The bound must be able to tell ghosts from all positions.
            self.assertLess(limit, 24 * long["atoms"])
            for key in keys:
                with self.subTest(key, ranks=ranks, devices=devices, size=size):
                    per_step = (long["bytes"][key] - short["bytes"][key]) / 10
                    self.assertLessEqual(per_step, limit)
                    self.assertGreaterEqual(per_step, 24 * fewest)


class TrafficOverMpi(Traffic):
    def test_a_step_sends_only_ghosts(self):
        for ranks in (1, 2, 3):
            self.check(["mpi"], ranks, 0)


class TrafficOfDevices(Traffic):
    def test_a_step_copies_only_ghosts(self):
        for devices in (1, 4):
            self.check(["to_device", "from_device"], 1, devices)
        self.check(["to_device", "from_device", "mpi"], 2, 1)


if __name__ == "__main__":
    unittest.main()
