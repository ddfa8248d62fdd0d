/* The stress that a barostat or fix box/relax puts on the box, with the strain energy of Shinoda,
 * Shiga and Mikami, Phys. Rev. B 69, 134103 (2004). Arrays have a tensor's components. */
#pragma once

#include "md/modules/thermometer.h"

/* Starts as {0}, which holds nothing. */
typedef struct {
  bool holds[PT_TENSOR], coupled[3];
  bool scales[PT_TENSOR]; /* a tilt that keeps its share of its edge */
  bool by_axis;           /* the script names single components */
  int axes;               /* how many of the first three it holds */
  double starts[PT_TENSOR], stops[PT_TENSOR], dampings[PT_TENSOR];
  double targets[PT_TENSOR], mean_target;
  pt_xyz centre;
  pt_box reference; /* which has no strain */
} pt_load;

#define PT_LOAD_USAGE(numbers) "iso|aniso|tri|x|y|z|xy|xz|yz " numbers " | couple none|xyz|xy|yz|xz"

/* All are local, but for pt_load_excess. */

/* A keyword has a start, a stop and a damping time if it `varies`, and else one pressure. */
pt_status pt_take_load(const pt_md *md, pt_args *args, bool varies, pt_module *fix, pt_load *load);

static inline bool pt_load_shears(const pt_load *load) {
  return load->holds[3] || load->holds[4] || load->holds[5];
}

/* Whether the box only grows and shrinks as a whole. */
bool pt_load_is_isotropic(const pt_md *md, const pt_load *load);

/* Sets the targets for this step. */
void pt_load_aim(const pt_md *md, pt_load *load);

/* The energy that a unit of each strain would set free; 0 where it is not held. */
pt_status pt_load_excess(pt_md *md, const pt_load *load, pt_thermometer *meter,
                         double excess[PT_TENSOR]);

/* The work done against it since the reference. */
double pt_load_energy(const pt_md *md, const pt_load *load);

/* Scales an axis about the centre, with the tilts that are not held, and were not 0 at first. */
void pt_load_stretch(const pt_load *load, int axis, double factor, pt_box *box);

void pt_load_carry(const pt_md *md, pt_load *load, pt_tape *tape);
