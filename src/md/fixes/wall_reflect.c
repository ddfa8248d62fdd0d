#include "md/modules/module.h"

typedef struct {
  uint32_t group;
  pt_xyz lo, hi; /* infinite where there is no wall */
} mirrors;

typedef struct {
  pt_module module;
  mirrors walls;
} reflector;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  mirrors *walls = &((reflector *)module)->walls;
  const pt_xyz units = pt_length_units(md, args);
  *walls = (mirrors){
      module->group, {{-INFINITY, -INFINITY, -INFINITY}}, {{INFINITY, INFINITY, INFINITY}}};
  while (pt_more(args)) {
    const char *face = pt_take_text(args, "a face");
    if (pt_same(face, "units")) {
      args->next++;
      continue;
    }
    const int axis = *face - 'x';
    const bool high = face[1] == 'h';
    if (pt_is_periodic(&md->box, axis))
      return PT_FAIL(PT_ERR_INPUT, "the box is periodic at the wall %s; change boundary", face);
    (high ? &walls->hi : &walls->lo)->at[axis] =
        pt_take_if(args, "EDGE") ? (high ? md->box.hi : md->box.lo).at[axis]
                                 : units.at[axis] * pt_take_number(args, "a coordinate");
  }
  return PT_OK;
}

static inline void mirror(const pt_view *atoms, int64_t atom, int axis, double wall) {
  atoms->position[atom].at[axis] = wall + (wall - atoms->position[atom].at[axis]);
  atoms->velocity[atom].at[axis] *= -1;
}

static void reflect(pt_view atoms, const void *argument) {
  const mirrors walls = *(const mirrors *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    for (int k = 0; k < 3 && pt_in_group(&atoms, i, walls.group); k++) {
      if (atoms.position[i].at[k] < walls.lo.at[k]) mirror(&atoms, i, k, walls.lo.at[k]);
      if (atoms.position[i].at[k] > walls.hi.at[k]) mirror(&atoms, i, k, walls.hi.at[k]);
    }
  });
}

static pt_status after_drift(pt_md *md, pt_module *module) {
  pt_update_atoms(md, reflect, &((reflector *)module)->walls);
  return PT_OK;
}

const pt_module_style PT_FIX_WALL_REFLECT = {
    "wall/reflect",
    "xlo|xhi|ylo|yhi|zlo|zhi #AT|EDGE { xlo|xhi|ylo|yhi|zlo|zhi #AT|EDGE | units lattice|box }",
    sizeof(reflector), create, .at = {[PT_AFTER_DRIFT] = after_drift}};
