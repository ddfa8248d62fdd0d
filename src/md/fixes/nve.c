#include "md/fixes/verlet.h"

typedef struct {
  uint32_t group;
  double kick, drift; /* times; the first in units that turn force over mass into velocity */
} motion;

static void move(pt_view atoms, const void *argument) {
  const motion by = *(const motion *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    pt_xyz velocity = atoms.velocity[i];
    if (by.kick != 0) {
      velocity = pt_plus(velocity, pt_times(by.kick / pt_mass_of(&atoms, i), atoms.force[i]));
      atoms.velocity[i] = velocity;
    }
    if (by.drift != 0) atoms.position[i] = pt_plus(atoms.position[i], pt_times(by.drift, velocity));
  });
}

static double half_kick(const pt_md *md) { return 0.5 * md->timestep * (1 / md->units->kinetic); }

void pt_kick(pt_md *md, uint32_t group) {
  pt_update_atoms(md, move, &(motion){group, half_kick(md), 0});
}

void pt_kick_and_drift(pt_md *md, uint32_t group) {
  pt_update_atoms(md, move, &(motion){group, half_kick(md), md->timestep});
}

void pt_drift(pt_md *md, uint32_t group) {
  pt_update_atoms(md, move, &(motion){group, 0, md->timestep});
}

static pt_status first_half(pt_md *md, pt_module *fix) {
  pt_kick_and_drift(md, fix->group);
  return PT_OK;
}

static pt_status second_half(pt_md *md, pt_module *fix) {
  pt_kick(md, fix->group);
  return PT_OK;
}

const pt_module_style PT_FIX_NVE = {
    "nve", "", .at = {[PT_FIRST_HALF] = first_half, [PT_SECOND_HALF] = second_half}};
