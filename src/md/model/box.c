#include "md/model/box.h"

#include <string.h>

pt_box_map pt_map_between(const pt_box *from, const pt_box *to) {
  const pt_edges old = pt_edges_of(from);
  return (pt_box_map){from->lo, to->lo, pt_inverse(&old), pt_edges_of(to)};
}

int pt_component_named(const char *name) {
  static const char *const NAMES[PT_TENSOR] = {"x", "y", "z", "xy", "xz", "yz"};
  int k = PT_TENSOR - 1;
  while (k >= 0 && strcmp(name, NAMES[k]) != 0) k--;
  return k;
}

double pt_volume(const pt_box *box) {
  const pt_xyz length = pt_minus(box->hi, box->lo);
  return length.at[0] * length.at[1] * (box->dimension == 3 ? length.at[2] : 1);
}

pt_xyz pt_corner(const pt_box *box, int k) {
  const pt_edges edges = pt_edges_of(box);
  return pt_plus(box->lo, pt_along(&edges, (pt_xyz){{k & 1, k >> 1 & 1, k >> 2}}));
}

void pt_box_bounds(const pt_box *box, pt_xyz *lo, pt_xyz *hi) {
  *lo = pt_plus(box->lo, (pt_xyz){{fmin(box->xy, 0) + fmin(box->xz, 0), fmin(box->yz, 0), 0}});
  *hi = pt_plus(box->hi, (pt_xyz){{fmax(box->xy, 0) + fmax(box->xz, 0), fmax(box->yz, 0), 0}});
}

pt_status pt_check_box(const pt_box *box) {
  for (int k = 0; k < 3; k++) {
    const double lo = box->lo.at[k], hi = box->hi.at[k];
    if (!(hi - lo > 1e-100 && lo > -1e20 && hi < 1e20))
      return PT_FAIL(PT_ERR_INPUT,
                     "a box cannot go from %g to %g along %c; give finite bounds, the lower first",
                     lo, hi, 'x' + k);
  }
  if (box->dimension == 2 && (box->xz != 0 || box->yz != 0))
    return PT_FAIL(PT_ERR_INPUT, "a box in two dimensions has no tilt xz or yz; make them 0");
  return PT_OK;
}

bool pt_box_shrinks(const pt_box *box) {
  for (int k = 0; k < 3; k++)
    if (pt_face_shrinks(box->faces[k][0]) || pt_face_shrinks(box->faces[k][1])) return true;
  return false;
}

void pt_box_set_margin(pt_box *box) { box->margin = pt_times(1e-4, pt_minus(box->hi, box->lo)); }

void pt_box_settle(pt_box *box) {
  pt_box_set_margin(box);
  box->least[0] = box->lo;
  box->least[1] = box->hi;
  for (int k = 0; k < 3; k++) {
    if (box->faces[k][0] == 's') box->lo.at[k] -= box->margin.at[k];
    if (box->faces[k][1] == 's') box->hi.at[k] += box->margin.at[k];
  }
}

void pt_box_shrink(pt_box *box, pt_xyz lowest, pt_xyz highest) {
  for (int k = 0; k < 3; k++) {
    const double lo = lowest.at[k] - box->margin.at[k], hi = highest.at[k] + box->margin.at[k];
    if (box->faces[k][0] == 's') box->lo.at[k] = lo;
    if (box->faces[k][1] == 's') box->hi.at[k] = hi;
    if (box->faces[k][0] == 'm') box->lo.at[k] = fmin(lo, box->least[0].at[k]);
    if (box->faces[k][1] == 'm') box->hi.at[k] = fmax(hi, box->least[1].at[k]);
  }
}
