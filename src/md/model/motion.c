#include "md/model/motion.h"

#include "md/md.h"

typedef struct {
  uint32_t group;
  bool of_velocities;
  pt_box box;
  pt_xyz vector;
} request;

static void count(pt_view atoms, const void *argument) {
  const uint32_t group = *(const uint32_t *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, if (pt_in_group(&atoms, i, group)) PT_ADD(0, 1););
}

double pt_group_size(pt_md *md, uint32_t group) {
  double size = (double)md->atoms;
  if (group != 1) pt_sum_atoms(md, count, &group, 1, &size);
  return size;
}

static void weigh(pt_view atoms, const void *argument) {
  const request of = *(const request *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, of.group)) continue;
    const double mass = pt_mass_of(&atoms, i);
    const pt_xyz value = of.of_velocities
                             ? atoms.velocity[i]
                             : pt_unwrapped(&of.box, atoms.position[i], atoms.image[i]);
    for (int k = 0; k < 3; k++) PT_ADD(k, mass * value.at[k]);
    PT_ADD(3, mass);
  });
}

static pt_xyz weighted_mean(pt_md *md, uint32_t group, bool of_velocities) {
  double sums[4];
  pt_sum_atoms(md, weigh, &(request){group, of_velocities, md->box}, 4, sums);
  if (sums[3] == 0) return (pt_xyz){{0, 0, 0}};
  return (pt_xyz){{sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3]}};
}

pt_xyz pt_centre_of_mass(pt_md *md, uint32_t group) { return weighted_mean(md, group, false); }
pt_xyz pt_mean_velocity(pt_md *md, uint32_t group) { return weighted_mean(md, group, true); }

static void scale(pt_view atoms, const void *argument) {
  const uint32_t group = ((const request *)argument)->group;
  const pt_xyz factors = ((const request *)argument)->vector;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, group)) atoms.velocity[i] = pt_scaled(factors, atoms.velocity[i]);
  });
}

void pt_scale_velocities(pt_md *md, uint32_t group, pt_xyz factors) {
  pt_update_atoms(md, scale, &(request){group, .vector = factors});
}

static pt_xyz arm_of(const request *about, const pt_view *atoms, int64_t atom) {
  return pt_minus(pt_unwrapped(&about->box, atoms->position[atom], atoms->image[atom]),
                  about->vector);
}

/* The second moments of mass, and then the angular momentum. */
static void sum_moments(pt_view atoms, const void *argument) {
  const request *about = argument;
  for (int64_t i = 0; i < atoms.count; i++) {
    if (!pt_in_group(&atoms, i, about->group)) continue;
    const pt_xyz arm = arm_of(about, &atoms, i), weighted = pt_times(pt_mass_of(&atoms, i), arm);
    for (int k = 0; k < PT_TENSOR; k++) pt_exact_add(&atoms.sums[k], pt_outer(weighted, arm, k));
    for (int k = 0; k < 3; k++)
      pt_exact_add(&atoms.sums[PT_TENSOR + k], pt_cross(weighted, atoms.velocity[i]).at[k]);
  }
}

static pt_xyz spin_of(const double *m, pt_xyz momentum) {
  const double all = m[0] + m[1] + m[2];
  const pt_xyz a = {{all - m[0], -m[3], -m[4]}}, b = {{-m[3], all - m[1], -m[5]}},
               c = {{-m[4], -m[5], all - m[2]}};
  const double determinant = pt_dot(a, pt_cross(b, c));
  /* Atoms on a line have one moment of inertia for all axes across it. */
  if (determinant <= 1e-12 * all * all * all) return pt_times(all > 0 ? 1 / all : 0, momentum);
  return pt_times(1 / determinant,
                  (pt_xyz){{pt_dot(pt_cross(b, c), momentum), pt_dot(pt_cross(c, a), momentum),
                            pt_dot(pt_cross(a, b), momentum)}});
}

void pt_stop_rotation(pt_md *md, uint32_t group) {
  const request about = {group, .box = md->box, .vector = pt_centre_of_mass(md, group)};
  const pt_view atoms = pt_view_of(&md->store);
  double sums[PT_TENSOR + 3];
  pt_sum_atoms(md, sum_moments, &about, PT_TENSOR + 3, sums);
  const pt_xyz spin =
      spin_of(sums, (pt_xyz){{sums[PT_TENSOR], sums[PT_TENSOR + 1], sums[PT_TENSOR + 2]}});
  for (int64_t i = 0; i < atoms.count; i++)
    if (pt_in_group(&atoms, i, group))
      atoms.velocity[i] = pt_minus(atoms.velocity[i], pt_cross(spin, arm_of(&about, &atoms, i)));
  md->changes++;
}
