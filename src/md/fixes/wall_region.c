/* fix wall/region: a region's surface keeps the atoms within it. The vector is the force on it. */
#include "md/fixes/wall.h"
#include "md/model/region.h"

enum { ENERGY = 3, BEHIND, SUMS, MOST_CONTACTS = 6 };

/* A block has flat faces along all axes, and a sphere is round across all. A cylinder has both. */
typedef struct {
  uint32_t group;
  pt_wall wall;
  bool is_plane, is_outside;
  bool is_flat[3];
  pt_xyz lo, hi, centre, normal;
  double radius; /* infinite for a block */
} surface;

typedef struct {
  pt_module module;
  surface shape;
} enclosure;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  surface *shape = &((enclosure *)module)->shape;
  const pt_region *region = pt_take_region(md, args);
  pt_wall wall = {pt_wall_kind_in(pt_take_text(args, "a style"))};
  wall.epsilon = pt_take_number(args, "epsilon");
  wall.sigma = pt_take_number(args, "sigma");
  wall.cutoff = pt_take_positive(args, "a cutoff");
  PT_PASS(args->status);
  if (region->shape == PT_PRISM || region->shape >= PT_UNION)
    return PT_FAIL(PT_ERR_INPUT,
                   "fix wall/region does not support a prism, union or intersect; give "
                   "a block, sphere, cylinder or plane");
  *shape = (surface){module->group,
                     wall,
                     region->shape == PT_PLANE,
                     region->outside,
                     {false},
                     region->box.lo,
                     region->box.hi,
                     region->centre,
                     region->normal,
                     region->shape == PT_BLOCK ? INFINITY : region->radius};
  for (int k = 0; k < 3; k++) shape->is_flat[k] = region->shape == PT_BLOCK || k == region->axis;
  module->has_scalar = module->scalar.extensive = true;
  return pt_shape_values(md, module, 3, 0, true);
}

typedef struct {
  double distance;
  pt_xyz away; /* a unit vector */
} contact;

/* From outside only the nearest point acts, and from inside every face does. Says how many do. */
static inline int find_contacts(const surface *shape, pt_xyz x, contact *found) {
  pt_xyz arm = pt_minus(x, shape->centre), gap = {{0, 0, 0}};
  if (shape->is_plane) {
    const pt_xyz away = pt_times(shape->is_outside ? -1 : 1, shape->normal);
    return *found = (contact){pt_dot(arm, away), away}, 1;
  }
  int count = 0;
  for (int k = 0; k < 3; k++) {
    if (!shape->is_flat[k]) continue;
    const double above = x.at[k] - shape->lo.at[k], below = shape->hi.at[k] - x.at[k];
    const pt_xyz up = {{k == 0, k == 1, k == 2}};
    found[count++] = (contact){above, up};
    found[count++] = (contact){below, pt_times(-1, up)};
    gap.at[k] = above < 0 ? above : below < 0 ? -below : 0;
    arm.at[k] = 0;
  }
  const double r = sqrt(pt_dot(arm, arm));
  if (r > 0) found[count++] = (contact){shape->radius - r, pt_times(-1 / r, arm)};
  if (!shape->is_outside) return count;
  if (r > shape->radius) gap = pt_plus(gap, pt_times(1 - shape->radius / r, arm));
  const double distance = sqrt(pt_dot(gap, gap));
  return *found = (contact){distance, pt_times(distance > 0 ? 1 / distance : 0, gap)}, 1;
}

static void push(pt_view atoms, const void *argument) {
  const surface shape = *(const surface *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    contact found[MOST_CONTACTS];
    const int count =
        pt_in_group(&atoms, i, shape.group) ? find_contacts(&shape, atoms.position[i], found) : 0;
    for (const contact *one = found; one < found + count; one++) {
      if (one->distance <= 0) PT_ADD(BEHIND, 1);
      if (one->distance <= 0) break;
      if (one->distance >= shape.wall.cutoff) continue;
      const pt_wall_term term = pt_wall_term_at(&shape.wall, one->distance);
      atoms.force[i] = pt_plus(atoms.force[i], pt_times(term.push, one->away));
      for (int k = 0; k < 3; k++) PT_ADD(k, -term.push * one->away.at[k]);
      PT_ADD(ENERGY, term.energy);
    }
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  double sums[SUMS];
  pt_sum_atoms(md, push, &((enclosure *)module)->shape, SUMS, sums);
  md->changes++;
  pt_set_values(module, sums);
  module->scalar.value = sums[ENERGY];
  return pt_check_walls(md, module, sums[BEHIND]);
}

const pt_module_style PT_FIX_WALL_REGION = {"wall/region",
                                            "$REGION lj126|lj93|harmonic #EPSILON #SIGMA #CUTOFF",
                                            sizeof(enclosure),
                                            create,
                                            .at = {[PT_AFTER_FORCES] = after_forces},
                                            .acts_in_minimize = true,
                                            .has_energy = true};
