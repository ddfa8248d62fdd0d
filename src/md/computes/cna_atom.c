/* Common neighbour analysis, after Faken and Jónsson, Comput. Mater. Sci. 2, 279 (1994). */
#include "md/engine/inspect.h"

enum { FCC = 1, HCP, BCC, ICOSAHEDRAL, OTHER };
enum { MOST_NEIGHBORS = 14 };

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  module->sight = pt_take_positive(args, "a cutoff");
  return pt_give_atom_values(md, module, 1);
}

/* Two digits each: how many neighbours the atom and one of its neighbours share, the bonds among
 * those, and the most and the fewest that one of them has. */
static int signature_of(const unsigned *bonded, unsigned common) {
  int ends = 0, most = 0, fewest = MOST_NEIGHBORS;
  for (unsigned left = common; left; left &= left - 1) {
    const int bonds = __builtin_popcount(bonded[__builtin_ctz(left)] & common);
    ends += bonds;
    most = bonds > most ? bonds : most, fewest = bonds < fewest ? bonds : fewest;
  }
  return ((__builtin_popcount(common) * 100 + ends / 2) * 100 + most) * 100 + fewest;
}

static int count_of(const int *signatures, int wanted) {
  int count = 0;
  for (int k = 0; k < MOST_NEIGHBORS; k++) count += signatures[k] == wanted;
  return count;
}

static void look(void *compute, const pt_surroundings *atom) {
  const double cutoff = ((const pt_module *)compute)->sight;
  unsigned bonded[MOST_NEIGHBORS] = {0};
  int found[MOST_NEIGHBORS] = {0};
  *atom->values = OTHER;
  if (atom->count != 12 && atom->count != 14) return;
  for (int j = 0; j < atom->count; j++)
    for (int k = 0; k < j; k++) {
      const pt_xyz d = pt_minus(atom->neighbors[j].separation, atom->neighbors[k].separation);
      if (pt_dot(d, d) < cutoff * cutoff) bonded[j] |= 1U << k, bonded[k] |= 1U << j;
    }
  for (int j = 0; j < atom->count; j++) found[j] = signature_of(bonded, bonded[j]);
  if (atom->count == 14) {
    if (count_of(found, 4040202) == 6 && count_of(found, 6060202) == 8) *atom->values = BCC;
    return;
  }
  if (count_of(found, 4020101) == 12) *atom->values = FCC;
  if (count_of(found, 4020101) == 6 && count_of(found, 4020200) == 6) *atom->values = HCP;
  if (count_of(found, 5050202) == 12) *atom->values = ICOSAHEDRAL;
}

static pt_status measure(pt_md *md, pt_module *module) { return pt_inspect_for(md, module, look); }

const pt_module_style PT_COMPUTE_CNA_ATOM = {"cna/atom", "#CUTOFF",          0,
                                             create,     .measure = measure, .needs_lists = true};
