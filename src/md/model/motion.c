#include "md/model/motion.h"

#include "md/md.h"

typedef struct {
  uint32_t group;
  bool of_velocities;
  pt_box box;
  pt_xyz vector, spin;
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

double pt_group_mass(pt_md *md, uint32_t group) {
  double sums[4];
  pt_sum_atoms(md, weigh, &(request){group, true}, 4, sums);
  return sums[3];
}

static void enclose(pt_view atoms, const void *argument) {
  const uint32_t group = *(const uint32_t *)argument;
  PT_EACH(&atoms.exec, i, atoms.count, {
    for (int k = 0; k < 3 && pt_in_group(&atoms, i, group); k++) {
      PT_RAISE(&atoms.findings->largest[k], pt_rank_of(-atoms.position[i].at[k]));
      PT_RAISE(&atoms.findings->largest[k + 3], pt_rank_of(atoms.position[i].at[k]));
    }
  });
}

void pt_group_bounds(pt_md *md, uint32_t group, pt_xyz *lo, pt_xyz *hi) {
  int64_t found[6];
  pt_survey_atoms(md, enclose, &group, 6, found);
  for (int k = 0; k < 3; k++) {
    lo->at[k] = *found == INT64_MIN ? 1e20 : -pt_value_of_rank(found[k]);
    hi->at[k] = *found == INT64_MIN ? -1e20 : pt_value_of_rank(found[k + 3]);
  }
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

static inline pt_xyz arm_of(const request *about, const pt_view *atoms, int64_t atom) {
  return pt_minus(pt_unwrapped(&about->box, atoms->position[atom], atoms->image[atom]),
                  about->vector);
}

/* The second moments of mass, or the angular momentum. */
static void sum_moments(pt_view atoms, const void *argument) {
  const request about = *(const request *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, about.group)) continue;
    const pt_xyz arm = arm_of(&about, &atoms, i), weighted = pt_times(pt_mass_of(&atoms, i), arm);
    const pt_xyz spin = pt_cross(weighted, atoms.velocity[i]);
    if (about.of_velocities)
      for (int k = 0; k < 3; k++) PT_ADD(k, spin.at[k]);
    else
      for (int k = 0; k < PT_TENSOR; k++) PT_ADD(k, pt_outer(weighted, arm, k));
  });
}

void pt_group_moments(pt_md *md, uint32_t group, double moments[PT_TENSOR]) {
  const request about = {group, false, md->box, pt_centre_of_mass(md, group)};
  pt_sum_atoms(md, sum_moments, &about, PT_TENSOR, moments);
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

static void unspin(pt_view atoms, const void *argument) {
  const request about = *(const request *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, about.group))
      atoms.velocity[i] =
          pt_minus(atoms.velocity[i], pt_cross(about.spin, arm_of(&about, &atoms, i)));
  });
}

void pt_stop_rotation(pt_md *md, uint32_t group) {
  request about = {group, true, md->box, pt_centre_of_mass(md, group)};
  double moments[PT_TENSOR];
  pt_xyz momentum;
  pt_sum_atoms(md, sum_moments, &about, 3, momentum.at);
  pt_group_moments(md, group, moments);
  about.spin = spin_of(moments, momentum);
  pt_update_atoms(md, unspin, &about);
}

static void slow_down(pt_view atoms, const void *argument) {
  const uint32_t group = ((const request *)argument)->group;
  const pt_xyz drift = ((const request *)argument)->vector;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, group)) atoms.velocity[i] = pt_minus(atoms.velocity[i], drift);
  });
}

void pt_stop_drift(pt_md *md, uint32_t group, pt_xyz axes) {
  pt_update_atoms(md, slow_down,
                  &(request){group, .vector = pt_scaled(axes, pt_mean_velocity(md, group))});
}
