#include "md/fixes/load.h"

#include "md/computes/totals.h"

static void take_keyword(const pt_md *md, pt_args *args, bool varies, pt_load *load) {
  const char *keyword = pt_take_text(args, "a keyword");
  const int named = pt_component_named(keyword), dimension = md->box.dimension;
  const bool is_iso = pt_same(keyword, "iso"), is_tri = pt_same(keyword, "tri");
  if (pt_same(keyword, "couple"))
    for (int k = 0; k < 3; k++) load->coupled[k] = k < dimension && strchr(pt_peek(args), 'x' + k);
  if (named < 0 && !is_iso && !is_tri && !pt_same(keyword, "aniso")) return;
  const double start = pt_take_number(args, "a pressure");
  const double stop = varies ? pt_take_number(args, "a pressure") : start;
  const double damping = varies ? pt_take_positive(args, "a damping time") : 0;
  load->by_axis |= named >= 0;
  for (int k = 0; k < PT_TENSOR; k++) {
    if (named >= 0 ? k != named : pt_second_axis(k) >= dimension || (k >= 3 && !is_tri)) continue;
    const bool is_free = k >= 3 && named < 0;
    load->holds[k] = true;
    load->starts[k] = is_free ? 0 : start, load->stops[k] = is_free ? 0 : stop,
    load->dampings[k] = damping;
    if (named < 0 && k < 3) load->coupled[k] = is_iso;
  }
}

static void check(const pt_md *md, pt_args *args, const pt_load *load) {
  for (int k = 0, first = -1; k < PT_TENSOR; k++) {
    const int axis = pt_second_axis(k);
    if (load->holds[k] && (!pt_is_periodic(&md->box, axis) || axis >= md->box.dimension))
      PT_REJECT(args, "the box is not periodic along %c, or has no such axis; leave that out",
                'x' + axis);
    if (load->holds[k] && k >= 3 && !md->box.triclinic)
      PT_REJECT(args, "the box cannot tilt; put 'change_box all triclinic' first");
    if (k >= 3 || !load->coupled[k]) continue;
    if (first < 0) first = k;
    if (!load->holds[k] || load->starts[k] != load->starts[first] ||
        load->stops[k] != load->stops[first] || load->dampings[k] != load->dampings[first])
      PT_REJECT(args, "coupled axes need the same numbers; give those, or aniso, or 'couple none'");
  }
}

pt_status pt_take_load(const pt_md *md, pt_args *args, bool varies, pt_module *fix, pt_load *load) {
  for (int word = args->next; word < args->count; word++) {
    args->next = word;
    if (args->options[word]) take_keyword(md, args, varies, load);
  }
  check(md, args, load);
  for (int k = 0; k < PT_TENSOR; k++) fix->box_parts |= (unsigned)load->holds[k] << k;
  pt_box box = md->box;
  for (int k = 3; k < PT_TENSOR; k++)
    load->scales[k] = !load->holds[k] && *pt_tilt_of(&box, k) != 0;
  load->axes = load->holds[0] + load->holds[1] + load->holds[2];
  load->centre = pt_times(0.5, pt_plus(md->box.lo, md->box.hi));
  if (!fix->box_parts)
    PT_REJECT(args, "fix %s lacks its pressure; add iso, aniso, tri, x, y or z", fix->style->name);
  return args->status;
}

bool pt_load_is_isotropic(const pt_md *md, const pt_load *load) {
  return !pt_load_shears(load) &&
         load->coupled[0] + load->coupled[1] + load->coupled[2] == md->box.dimension;
}

void pt_load_aim(const pt_md *md, pt_load *load) {
  double *targets = load->targets;
  for (int k = 0; k < PT_TENSOR; k++) targets[k] = pt_ramp(md, load->starts[k], load->stops[k]);
  load->mean_target = (targets[0] + targets[1] + targets[2]) / fmax(load->axes, 1);
}

static bool is_barostat(const pt_load *load) {
  for (int k = 0; k < PT_TENSOR; k++)
    if (load->dampings[k] > 0) return true;
  return false;
}

/* What targets that are not all alike add to pressure times volume, given where the strain takes
 * each axis. As in lmp, a barostat counts an axis that it does not hold with the target 0. */
static void add_up_work(const pt_load *load, const pt_xyz stretched[3], double work[PT_TENSOR]) {
  memset(work, 0, PT_TENSOR * sizeof *work);
  for (int k = 0; k < PT_TENSOR && load->by_axis; k++) {
    const double excess =
        load->targets[k] - (k < 3 && (is_barostat(load) || load->holds[k]) ? load->mean_target : 0);
    const pt_xyz a = stretched[pt_first_axis(k)], b = stretched[pt_second_axis(k)];
    for (int c = 0; c < PT_TENSOR; c++)
      work[c] += pt_volume(&load->reference) * excess *
                 (pt_outer(a, b, c) + (k < 3 ? 0 : pt_outer(b, a, c)));
  }
}

/* In the energy that its barostats report, lmp transposes the present edges. */
static void find_uneven_work(const pt_md *md, const pt_load *load, bool transposes,
                             double work[PT_TENSOR]) {
  const pt_edges edges = pt_edges_of(&md->box), then = pt_edges_of(&load->reference),
                 inverse = pt_inverse(&then);
  const pt_xyz axes[] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
  pt_xyz stretched[3];
  for (int k = 0; k < 3; k++) {
    const pt_xyz fractions = pt_along(&inverse, axes[k]);
    stretched[k] = pt_along(&edges, fractions);
    for (int j = 0; j < 3 && transposes; j++)
      stretched[k].at[j] = pt_dot(pt_along(&edges, axes[j]), fractions);
  }
  add_up_work(load, stretched, work);
}

pt_status pt_load_excess(pt_md *md, const pt_load *load, pt_thermometer *meter,
                         double excess[PT_TENSOR]) {
  double pressures[PT_TENSOR], uneven[PT_TENSOR], shared = 0;
  PT_PASS(pt_pressure_tensor(md, meter, pt_load_shears(load), pressures, &shared));
  if (!pt_load_is_isotropic(md, load)) {
    const bool *coupled = load->coupled;
    shared = (coupled[0] * pressures[0] + coupled[1] * pressures[1] + coupled[2] * pressures[2]) /
             fmax(coupled[0] + coupled[1] + coupled[2], 1);
  }
  find_uneven_work(md, load, false, uneven);
  for (int k = 0; k < PT_TENSOR; k++) {
    const double pressure =
        k >= 3 ? pressures[k] : (load->coupled[k] ? shared : pressures[k]) - load->mean_target;
    excess[k] =
        load->holds[k] ? (pressure * pt_volume(&md->box) - uneven[k]) / md->units->pressure : 0;
  }
  return PT_OK;
}

double pt_load_energy(const pt_md *md, const pt_load *load) {
  double uneven[PT_TENSOR];
  if (load->reference.dimension == 0) return 0;
  find_uneven_work(md, load, is_barostat(load), uneven);
  return (load->mean_target * (pt_volume(&md->box) - pt_volume(&load->reference)) +
          0.5 * (uneven[0] + uneven[1] + uneven[2])) /
         md->units->pressure;
}

void pt_load_stretch(const pt_load *load, int axis, double factor, pt_box *box) {
  const double centre = load->centre.at[axis];
  if (!load->holds[axis]) return;
  box->lo.at[axis] = (box->lo.at[axis] - centre) * factor + centre;
  box->hi.at[axis] = (box->hi.at[axis] - centre) * factor + centre;
  for (int k = 3; k < PT_TENSOR; k++)
    if (pt_second_axis(k) == axis && load->scales[k]) *pt_tilt_of(box, k) *= factor;
}

void pt_load_carry(const pt_md *md, pt_load *load, pt_tape *tape) {
  PT_CARRY(tape, load->targets);
  PT_CARRY(tape, load->mean_target);
  if (!pt_carried(tape, load->reference.dimension)) return;
  if (tape->is_read) load->reference = md->box;
  pt_carry_box(tape, &load->reference);
}
