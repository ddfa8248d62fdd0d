/* fix deform: takes lengths and tilts of the box along given paths, from where they are when a run
 * starts. */
#include "md/engine/engine.h"
#include "md/model/reshape.h"
#include "md/modules/module.h"

typedef enum {
  STAYS,
  FINAL,
  DELTA,
  SCALE,
  VELOCITY,
  STRAIN_RATE,
  TRUE_RATE,
  WIGGLE,
  VARIABLE,
  VOLUME
} style;

typedef struct {
  style style;
  double numbers[2];
  pt_setting change, rate;
} path;

typedef struct {
  pt_module module;
  int64_t interval;
  path paths[PT_TENSOR];
  bool carries, flows, may_flip;
  bool must_flip;
  pt_box start;
} deformer;

static void take_path(const pt_md *md, pt_args *args, pt_xyz units, int k, path *out) {
  static const char *const STYLES[] = {"",      "final",  "delta",    "scale",  "vel", "erate",
                                       "trate", "wiggle", "variable", "volume", NULL};
  const style chosen = out->style = (style)pt_take_choice(args, STYLES);
  const bool is_length =
      chosen == FINAL || chosen == DELTA || chosen == VELOCITY || chosen == WIGGLE;
  const double unit = is_length ? units.at[pt_first_axis(k)] : 1;
  const char *faces = md->box.faces[pt_second_axis(k)];
  if (chosen == VARIABLE)
    out->change = pt_take_setting(args, 1), out->rate = pt_take_setting(args, 1);
  else if (chosen != VOLUME) out->numbers[0] = unit * pt_take_number(args, "a number");
  if (chosen == WIGGLE) out->numbers[1] = pt_take_positive(args, "a period");
  else if (chosen <= DELTA && k < 3) out->numbers[1] = unit * pt_take_number(args, "a number");
  if (k >= 3 && !md->box.triclinic)
    PT_REJECT(args, "the box cannot tilt; put 'change_box all triclinic' first");
  if (pt_face_shrinks(faces[0]) || pt_face_shrinks(faces[1]) ||
      pt_second_axis(k) >= md->box.dimension)
    PT_REJECT(args, "the box shrinks along %c, or has no such axis; leave that out",
              'x' + pt_second_axis(k));
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  deformer *self = (deformer *)module;
  const pt_xyz units = pt_length_units(md, args);
  self->interval = pt_take_whole(args, "an interval", 1, INT64_MAX);
  self->flows = pt_option_is(args, "remap", "v");
  self->carries = !self->flows && !pt_option_is(args, "remap", "none");
  self->may_flip = pt_switch_or(args, "flip", true);
  int followers = 0;
  while (pt_more(args)) {
    const int k = pt_component_named(pt_take_text(args, "a keyword"));
    if (k < 0) args->next++;
    else take_path(md, args, units, k, &self->paths[k]);
  }
  for (int k = 0; k < PT_TENSOR; k++) {
    module->box_parts |= (unsigned)(self->paths[k].style != STAYS) << k;
    followers += self->paths[k].style == VOLUME;
  }
  if (followers && self->flows)
    PT_REJECT(args, "'volume' is not supported with 'remap v'; use 'remap x'");
  if (followers && followers == __builtin_popcount(module->box_parts & 7))
    PT_REJECT(args, "'volume' needs another length that changes; give one");
  return PT_OK;
}

static double edge_of(pt_box box, int k) {
  return k < 3 ? box.hi.at[k] - box.lo.at[k] : *pt_tilt_of(&box, k);
}

/* How far a length or tilt has got from its start, and how fast it goes. */
static pt_status find_change(pt_md *md, const deformer *self, int k, double *change, double *rate) {
  const path *way = &self->paths[k];
  const double time = (double)(md->step - md->first_step) * md->timestep;
  const double whole = (double)(md->last_step - md->first_step) * md->timestep;
  const double start = edge_of(self->start, k), a = way->numbers[0], b = way->numbers[1];
  double total = 0;
  switch (way->style) {
  case FINAL: total = (k < 3 ? b - a : a) - start; break;
  case DELTA: total = k < 3 ? b - a : a; break;
  case SCALE: total = (a - 1) * start; break;
  case VELOCITY: total = a * whole; break;
  case STRAIN_RATE: total = a * whole * edge_of(self->start, pt_second_axis(k)); break;
  case TRUE_RATE: return *change = start * expm1(a * time), *rate = a * (start + *change), PT_OK;
  case WIGGLE:
    *change = a * sin(2 * M_PI * time / b), *rate = 2 * M_PI / b * a * cos(2 * M_PI * time / b);
    return PT_OK;
  case VARIABLE:
    PT_PASS(pt_setting_value(md, &way->change, change));
    return pt_setting_value(md, &way->rate, rate);
  default: break;
  }
  *change = pt_ramp(md, 0, total), *rate = whole != 0 ? total / whole : 0;
  return PT_OK;
}

/* The box's middle stays, unless both faces are given. */
static void set_length(const pt_md *md, const deformer *self, int k, double change, pt_box *box) {
  const path *way = &self->paths[k];
  const double lo = self->start.lo.at[k], hi = self->start.hi.at[k];
  box->lo.at[k] = lo - change / 2, box->hi.at[k] = hi + change / 2;
  if (way->style > DELTA) return;
  box->lo.at[k] = pt_ramp(md, lo, way->numbers[0] + (way->style == DELTA ? lo : 0));
  box->hi.at[k] = pt_ramp(md, hi, way->numbers[1] + (way->style == DELTA ? hi : 0));
}

static void keep_volume(const pt_md *md, const deformer *self, pt_box *box) {
  double growth = 1;
  int followers = 0;
  for (int k = 0; k < 3; k++) {
    if (self->paths[k].style == VOLUME) followers++;
    else if (self->paths[k].style != STAYS) growth *= edge_of(*box, k) / edge_of(self->start, k);
  }
  for (int k = 0; k < 3; k++)
    if (self->paths[k].style == VOLUME)
      set_length(md, self, k,
                 edge_of(self->start, k) * (1 / (followers == 2 ? sqrt(growth) : growth) - 1), box);
}

/* Of the tilts that give the same lattice, the one nearest to the present, which may have flipped.
 */
static void set_tilt(const pt_md *md, const deformer *self, int k, double change, pt_box *box) {
  const int axis = pt_first_axis(k);
  const double tilt = edge_of(self->start, k) + change, length = edge_of(*box, axis);
  *pt_tilt_of(box, k) =
      tilt - length * round(tilt / length - edge_of(md->box, k) / edge_of(md->box, axis));
}

static void set_flow(pt_md *md, const deformer *self, const double *rates) {
  if (self->flows)
    md->flow = (pt_flow){self->module.group,
                         {{{rates[0], rates[1], rates[2]}}, rates[3], rates[4], rates[5]}};
}

static pt_status before_run(pt_md *md, pt_module *module) {
  deformer *self = (deformer *)module;
  double rates[PT_TENSOR] = {0};
  self->start = md->box;
  for (int k = 0; k < PT_TENSOR; k++)
    if (self->paths[k].style < TRUE_RATE)
      PT_PASS(find_change(md, self, k, &(double){0}, &rates[k]));
  set_flow(md, self, rates);
  return PT_OK;
}

static pt_status end_of_step(pt_md *md, pt_module *module) {
  deformer *self = (deformer *)module;
  pt_box box = md->box;
  double rates[PT_TENSOR] = {0}, change = 0;
  if (md->step % self->interval) return PT_OK;
  for (int k = 0; k < PT_TENSOR; k++) {
    if (k == 3) keep_volume(md, self, &box);
    if (self->paths[k].style == STAYS) continue;
    PT_PASS(find_change(md, self, k, &change, &rates[k]));
    (k < 3 ? set_length : set_tilt)(md, self, k, change, &box);
  }
  PT_PASS(pt_check_box(&box));
  pt_carry_into(md, &box, self->carries ? module->group : 0);
  set_flow(md, self, rates);
  self->must_flip = self->may_flip && pt_flip_box(md, 0.5, false);
  md->engine->must_rebuild |= self->must_flip;
  return PT_OK;
}

static pt_status before_rebuild(pt_md *md, pt_module *module) {
  deformer *self = (deformer *)module;
  if (self->must_flip) pt_flip_box(md, 0.5, true);
  self->must_flip = false;
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  deformer *self = (deformer *)module;
  pt_carry_box(tape, &self->start);
  PT_CARRY_NARROW(tape, self->must_flip);
  PT_CARRY(tape, md->flow.rates);
}

#define RATES "vel|erate|trate #RATE | wiggle #AMPLITUDE #PERIOD | variable ~CHANGE ~RATE"
const pt_module_style PT_FIX_DEFORM = {
    "deform",
    "%N { x|y|z ( final|delta #LO #HI | scale #FACTOR | volume | " RATES
    " ) | xy|xz|yz ( final|delta #TILT | " RATES
    " ) | remap x|v|none | flip ?yes/no | units lattice|box }",
    sizeof(deformer),
    create,
    .at = {[PT_BEFORE_RUN] = before_run,
           [PT_BEFORE_REBUILD] = before_rebuild,
           [PT_END_OF_STEP] = end_of_step},
    .carry = carry,
    .changes_box = true};
