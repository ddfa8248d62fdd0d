#include "md/script/group_functions.h"

#include "md/md.h"
#include "md/model/region.h"

static double count(pt_md *md, uint32_t group, int unused) {
  (void)unused;
  return pt_group_size(md, group);
}

static double mass(pt_md *md, uint32_t group, int unused) {
  (void)unused;
  return pt_group_mass(md, group);
}

static void add_charges(pt_view atoms, const void *argument) {
  const uint32_t group = *(const uint32_t *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count,
         if (pt_in_group(&atoms, i, group)) PT_ADD(0, atoms.charge[i]););
}

static double charge(pt_md *md, uint32_t group, int unused) {
  double total = 0;
  (void)unused;
  pt_sum_atoms(md, add_charges, &group, 1, &total);
  return total;
}

static double centre(pt_md *md, uint32_t group, int axis) {
  return pt_centre_of_mass(md, group).at[axis];
}

static double velocity(pt_md *md, uint32_t group, int axis) {
  return pt_mean_velocity(md, group).at[axis];
}

static double bound(pt_md *md, uint32_t group, int face) {
  pt_xyz ends[2];
  pt_group_bounds(md, group, &ends[0], &ends[1]);
  return ends[face % 2].at[face / 2];
}

static const char *const AXES[] = {"x", "y", "z", NULL};
static const char *const FACES[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax", NULL};
static const pt_group_function FUNCTIONS[] = {{"count", .value = count},
                                              {"mass", NULL, true, .value = mass},
                                              {"charge", .needs_charges = true, .value = charge},
                                              {"xcm", AXES, true, .value = centre},
                                              {"vcm", AXES, true, .value = velocity},
                                              {"bound", FACES, .value = bound}};

const pt_group_function *pt_find_group_function(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(FUNCTIONS); k++)
    if (pt_same(name, FUNCTIONS[k].name)) return &FUNCTIONS[k];
  return NULL;
}

/* Regions are known to the host alone, so a copy there stands in for the parts. */
static double value_within(pt_md *md, const pt_group_function *function, int choice,
                           const pt_region *region, pt_part *copy) {
  enum { INSIDE = 2 };
  pt_part *const parts = md->parts;
  pt_sums *const sums = md->sums;
  const int part_count = md->part_count;
  const pt_view atoms = pt_view_of(copy);
  for (int64_t i = 0; i < atoms.count; i++)
    atoms.identity[i].groups = pt_region_holds(md, region, atoms.position[i]) ? INSIDE : 0;
  copy->sums = md->store.sums, copy->findings = md->store.findings;
  md->parts = copy, md->part_count = 1, md->sums = md->store_sums;
  const double value = function->value(md, INSIDE, choice);
  md->parts = parts, md->part_count = part_count, md->sums = sums;
  return value;
}

pt_status pt_group_function_value(pt_md *md, const pt_group_function *function, const char *group,
                                  int choice, const char *region, double *value) {
  const uint32_t members = pt_find_group(md, group);
  const pt_region *within = *region ? pt_find_region(md, region) : NULL;
  if (!members || (*region && !within))
    return PT_FAIL(PT_ERR_INPUT, "there is no %s '%s'; define it first",
                   members ? "region" : "group", members ? region : group);
  if (function->needs_masses) PT_PASS(pt_need_masses(md));
  if (function->needs_charges) PT_PASS(pt_need_property(md, pt_find_property("q")));
  if (!within) return *value = function->value(md, members, choice), PT_OK;
  pt_part copy;
  const pt_status status = pt_copy_atoms(md, members, &copy);
  if (status == PT_OK) *value = value_within(md, function, choice, within, &copy);
  pt_atoms_clear(&copy.atoms);
  return status;
}
