/* The centro-symmetry parameter of Kelchner, Plimpton and Hamilton, Phys. Rev. B 58, 11085 (1998):
 * of the pairs among the N nearest neighbours, the N/2 smallest squares of their sums. */
#include "md/engine/inspect.h"

enum { MOST_NEAREST = 64 };

typedef struct {
  pt_module module;
  int nearest;
} symmetry;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  int *nearest = &((symmetry *)module)->nearest;
  if (pt_take_if(args, "fcc")) *nearest = 12;
  else if (pt_take_if(args, "bcc")) *nearest = 8;
  else *nearest = (int)pt_take_whole(args, "the number of neighbours", 2, MOST_NEAREST);
  if (*nearest % 2) PT_REJECT(args, "the number of neighbours cannot be odd; give an even one");
  module->sight = DBL_MIN;
  return pt_give_atom_values(md, module, 1);
}

/* Ties are broken alike on any layout. */
static bool is_nearer(const pt_sighting *a, const pt_sighting *b) {
  return a->r2 != b->r2 ? a->r2 < b->r2 : pt_is_nearer(a->separation, b->separation, 1);
}

static void look(void *compute, const pt_surroundings *atom) {
  const int nearest = ((const symmetry *)compute)->nearest, half = nearest / 2;
  pt_sighting *near = atom->neighbors;
  double least[MOST_NEAREST / 2 + 1];
  if (atom->count < nearest) return;
  for (int j = 1; j < atom->count; j++) {
    const pt_sighting one = near[j];
    int slot = j < nearest ? j : nearest;
    for (; slot > 0 && is_nearer(&one, &near[slot - 1]); slot--) near[slot] = near[slot - 1];
    near[slot] = one;
  }
  for (int k = 0; k <= MOST_NEAREST / 2; k++) least[k] = INFINITY;
  for (int j = 0; j < nearest; j++)
    for (int k = 0; k < j; k++) {
      const pt_xyz sum = pt_plus(near[j].separation, near[k].separation);
      int slot = half;
      for (; slot > 0 && pt_dot(sum, sum) < least[slot - 1]; slot--) least[slot] = least[slot - 1];
      least[slot] = pt_dot(sum, sum);
    }
  for (int k = 0; k < half; k++) *atom->values += least[k];
}

static pt_status measure(pt_md *md, pt_module *module) { return pt_inspect_for(md, module, look); }

const pt_module_style PT_COMPUTE_CENTRO_ATOM = {"centro/atom",      "fcc|bcc|%N [ axes no ]",
                                                sizeof(symmetry),   create,
                                                .measure = measure, .needs_lists = true};
