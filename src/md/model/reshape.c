#include "md/model/reshape.h"

typedef struct {
  pt_box_map map;
  uint32_t group;
} carriage;

static void carry(pt_view atoms, const void *argument) {
  const carriage by = *(const carriage *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, by.group)) atoms.position[i] = pt_mapped(&by.map, atoms.position[i]);
  });
}

void pt_carry_into(pt_md *md, const pt_box *box, uint32_t group) {
  const carriage by = {pt_map_between(&md->box, box), group};
  md->box = *box;
  pt_update_atoms(md, carry, &by);
}

/* How many of the first edge the second has gained, and so on. */
typedef struct {
  int32_t xy, xz, yz;
  pt_box box;
} flip;

static void count_anew(pt_view atoms, const void *argument) {
  const flip by = *(const flip *)argument;
  PT_EACH(&atoms.exec, i, atoms.count, {
    int32_t *image = atoms.image[i].at;
    image[1] -= by.yz * image[2];
    image[0] -= by.xz * image[2] + by.xy * image[1];
    const pt_xyz position = atoms.position[i];
    if (pt_dot(position, position) < 1e200)
      pt_wrap(&by.box, &atoms.position[i], &atoms.image[i], INFINITY);
  });
}

static int32_t flip_tilt(const pt_box *box, int axis, double limit, double *tilt) {
  const double length = box->hi.at[axis] - box->lo.at[axis], share = *tilt * (1 / length);
  const int32_t gain = pt_is_periodic(box, axis) ? (share < -limit) - (share > limit) : 0;
  *tilt += gain * length;
  return gain;
}

bool pt_flip_box(pt_md *md, double limit, bool acts) {
  flip by = {.box = md->box};
  by.yz = flip_tilt(&md->box, 1, limit, &by.box.yz);
  by.box.xz += by.yz * by.box.xy;
  by.xz = flip_tilt(&md->box, 0, limit, &by.box.xz);
  by.xy = flip_tilt(&md->box, 0, limit, &by.box.xy);
  if (!by.xy && !by.xz && !by.yz) return false;
  if (acts) md->box = by.box;
  if (acts) pt_update_atoms(md, count_anew, &by);
  return true;
}
