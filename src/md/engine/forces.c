/* One evaluation of the forces: the order of kernels and exchanges, and the fixed-point scales. */
#include "md/engine/engine.h"

/* The accumulators. The first PT_PAIR_TALLIES are in fixed point, and count every pair twice. */
enum {
  EMBEDDING = PT_PAIR_TALLIES,
  BONDED,
  BONDED_SUMS = 1 + PT_TENSOR,
  SUMS = BONDED + PT_BONDED_KINDS * BONDED_SUMS
};
_Static_assert(SUMS - PT_MD_SUMS <= 0, "the parts have too few accumulators");

#define COARSE_FORCE 1e9 /* beside which other forces keep under six digits */

typedef struct {
  pt_md *md;
  unsigned tally;
  bool applies; /* else the atoms keep their forces, which fixes may have changed */
} evaluation;

static pt_pair_job pair_job(const evaluation *now, int k, pt_side side) {
  const pt_engine *engine = now->md->engine;
  const pt_workspace *work = &engine->work[k];
  return (pt_pair_job){.exec = work->place->exec,
                       .side = side,
                       .tally = now->tally,
                       .owned = work->sites.owned,
                       .sites = work->sites.sites.data,
                       .identities = work->sites.identities.data,
                       .values = work->sites.values.data,
                       .rows = work->full.rows,
                       .coefficients = work->coefficients.data,
                       .tables = work->tables.data,
                       .types = now->md->types,
                       .uniform = engine->pair.uniform,
                       .cutoff2 = engine->pair.cutoff * engine->pair.cutoff,
                       .weights = engine->special,
                       .dropped_marks = engine->dropped_marks,
                       .scales = engine->scales,
                       .force_sums = work->force_sums.data,
                       .density_sums = work->density_sums.data,
                       .tallies = work->tallies.data,
                       .sums = work->part->sums,
                       .largest = work->part->findings->largest};
}

static void run_pairs(const evaluation *now, int k, pt_side side, bool densities) {
  static const pt_host_pairs *const HOSTS[] = PT_PER_UNIT_TABLE(pt_host_pairs);
  const pt_pair_style *style = now->md->pair.style;
  pt_workspace *work = &now->md->engine->work[k];
  const pt_vector_unit unit = now->md->ctx->unit;
  if (!style) return;
  const pt_pair_job job = pair_job(now, k, side);
  const pt_pair_kernels *kernels = densities ? style->densities : style->forces;
  if (pt_is_device(work->place)) kernels->device(job);
  else if (densities) HOSTS[unit]->densities(&job, &work->half, kernels->host[unit]);
  else HOSTS[unit]->forces(&job, &work->half, kernels->host[unit]);
}

static pt_status interior_densities(void *now, int k) {
  run_pairs(now, k, PT_INTERIOR, true);
  return PT_OK;
}

static pt_status boundary_densities(void *argument, int k) {
  const evaluation *now = argument;
  run_pairs(now, k, PT_BOUNDARY, true);
  pt_pair_job job = pair_job(now, k, PT_INTERIOR);
  job.sums += EMBEDDING;
  now->md->pair.style->embed(job);
  return PT_OK;
}

static pt_status interior_forces(void *now, int k) {
  run_pairs(now, k, PT_INTERIOR, false);
  return PT_OK;
}

static void total_device_tallies(const pt_workspace *work) {
  uint64_t *tallies = work->tallies.data;
  PT_SUM(&work->place->exec, work->part->sums, i, work->sites.owned, {
    for (int k = 0; k < PT_PAIR_TALLIES; k++) {
      const int64_t whole = (int64_t)tallies[i * PT_PAIR_TALLIES + k];
      tallies[i * PT_PAIR_TALLIES + k] = 0;
      if (whole == 0) continue;
      PT_ADD(k, pt_fixed_high(whole));
      PT_ADD(k, pt_fixed_low(whole));
    }
  });
}

static pt_status boundary_forces(void *argument, int k) {
  const evaluation *now = argument;
  pt_workspace *work = &now->md->engine->work[k];
  run_pairs(now, k, PT_BOUNDARY, false);
  if (now->tally && now->md->pair.style && pt_is_device(work->place)) total_device_tallies(work);
  pt_findings_end(work->part);

  const pt_view atoms = pt_view_of(work->part);
  const double unit = 1 / now->md->engine->scales.of[PT_SCALE_FORCE];
  pt_force_sum *sums = work->force_sums.data;
  if (!now->applies) pt_buffer_clear(&work->force_sums);
  else
    PT_FOR(&atoms.exec, i, atoms.count, {
      for (int axis = 0; axis < 3; axis++)
        atoms.force[i].at[axis] = unit * (double)(int64_t)(sums[i].at[axis] - sums[i].bias);
      sums[i] = (pt_force_sum){{0, 0, 0}, 0};
    });
  return PT_OK;
}

/* An atom adds its own terms, in their fixed order, so they need no fixed point. */
static pt_status bonded_forces(void *argument, int k) {
  const evaluation *now = argument;
  const pt_workspace *work = &now->md->engine->work[k];
  const pt_view atoms = pt_view_of(work->part);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
    if (pt_kind_acts(now->md, kind))
      now->md->bonded[kind].style->kernel((pt_bonded_job){
          .exec = atoms.exec,
          .unit = now->md->ctx->unit,
          .types = now->md->term_types[kind],
          .owned = atoms.count,
          .width = atoms.table->widths[PT_TERMS + kind],
          .members = work->members[kind].data,
          .sites = work->sites.sites.data,
          .coefficients = work->bonded_coefficients[kind].data,
          .forces = now->applies ? atoms.force : NULL,
          .sums = now->tally ? atoms.sums + BONDED + (ptrdiff_t)kind * BONDED_SUMS : NULL});
  return PT_OK;
}

static void run_kernels(evaluation *now) {
  pt_md *md = now->md;
  pt_timer *timer = md->engine->timers.pair;
  const pt_halo_tasks forces = {.during = {interior_forces, now, timer},
                                .after = {boundary_forces, now, timer}};
  for (int k = 0; k < md->part_count; k++) pt_findings_begin(&md->parts[k]);
  if (md->pair.style && md->pair.style->densities) {
    pt_exchange_sites(md, (pt_halo_tasks){.during = {interior_densities, now, timer},
                                          .after = {boundary_densities, now, timer}});
    pt_exchange_values(md, forces);
  } else {
    pt_exchange_sites(md, forces);
  }
  if (md->engine->bonded)
    pt_run_parts(md->ctx, md->part_count,
                 &(pt_task){bonded_forces, now, md->engine->timers.bonded});
}

static void note_tally(pt_md *md, unsigned tally, const double *sums, const pt_scales *used) {
  const double energy = 0.5 / used->of[PT_SCALE_ENERGY], virial = 0.5 / used->of[PT_SCALE_VIRIAL];
  const pt_pair_tables *pair = &md->engine->pair;
  pt_tally *out = &md->tally;
  out->known |= tally;
  if (tally & PT_TALLY_ENERGY) {
    out->tail = pair->tail_energy / pt_volume(&md->box);
    out->vdwl = sums[PT_PAIR_VDWL] * energy + sums[EMBEDDING] + out->tail;
    out->coulomb = sums[PT_PAIR_COULOMB] * energy;
    for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
      out->bonded[kind] = sums[BONDED + kind * BONDED_SUMS];
  }
  for (int k = 0; k < PT_TENSOR && tally & PT_TALLY_VIRIAL; k++) {
    out->pair_virial[k] = sums[PT_PAIR_VIRIAL + k] * virial;
    if (k < 3) out->pair_virial[k] += pair->tail_virial / pt_volume(&md->box);
    for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
      out->bonded_virial[kind][k] = sums[BONDED + kind * BONDED_SUMS + 1 + k];
  }
}

/* Says whether the sums just made will do. If not, only the scales that failed move, so that asking
 * for an energy never changes a force. */
static pt_status follow_scales(pt_md *md, const int64_t *found, bool *good) {
  pt_engine *engine = md->engine;
  pt_scales next = engine->scales;
  *good = true;
  for (int k = 0; k < PT_SCALES; k++) {
    const double size = pt_value_of_size(found[k]),
                 largest = k == PT_SCALE_FORCE ? sqrt(size) : size;
    if (!isfinite(largest))
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "a pair's force is not finite at step %" PRId64
                     "; two atoms are in one place: "
                     "remove one, or start with 'pair_style soft'",
                     md->step);
    if (!pt_fixed_rescale(&next.of[k], largest, !engine->scales_settled)) {
      engine->scales.of[k] = next.of[k];
      *good = false;
      if (k == PT_SCALE_DENSITY) return PT_OK; /* all else was computed from wrong densities */
    }
    if (k != PT_SCALE_FORCE || largest < COARSE_FORCE || engine->warned_of_scale) continue;
    engine->warned_of_scale = true;
    pt_console_warn(md,
                    "a pair's force is %.1e at step %" PRId64 ", so all forces are resolved only "
                    "to %.0e while that lasts; atoms overlap",
                    largest, md->step, 1 / next.of[k]);
  }
  if (*good) engine->scales = next;
  return PT_OK;
}

static pt_status evaluate(evaluation now) {
  pt_md *md = now.md;
  for (bool good = false; !good;) {
    const pt_scales used = md->engine->scales;
    double sums[SUMS];
    int64_t found[PT_SCALES];
    run_kernels(&now);
    if (now.tally) pt_sums_finish(md->sums, SUMS, sums);
    if (md->ctx->traffic.failed) md->parts[0].found.largest[PT_SCALE_DENSITY] = INT64_MAX;
    pt_findings_join(md, PT_SCALES, found);
    PT_PASS(follow_scales(md, found, &good));
    if (good && now.tally) note_tally(md, now.tally, sums, &used);
  }
  md->engine->scales_settled = true;
  return PT_OK;
}

pt_status pt_compute_forces(pt_md *md, unsigned wanted) {
  for (unsigned k = 0; k < 2; k++) {
    const pt_demand *demand = &md->engine->demands[k];
    if (md->step == demand->step + demand->interval) wanted |= 1U << k;
  }
  md->tally.known = 0;
  return evaluate((evaluation){md, wanted, true});
}

/* A tally that nobody foresaw costs an evaluation of its own. Those who ask once tend to ask again
 * at the same interval, so that one is foreseen. */
pt_status pt_need_tally(pt_md *md, unsigned wanted) {
  const unsigned missing = wanted & ~md->tally.known;
  if (!md->engine && missing)
    return PT_FAIL(PT_ERR_INPUT, "no energy or pressure is known yet; put 'run 0' before this");
  for (unsigned k = 0; k < 2 && md->engine; k++) {
    pt_demand *demand = &md->engine->demands[k];
    if (wanted >> k & 1 && md->step != demand->step)
      *demand = (pt_demand){md->step, md->step - demand->step};
  }
  return missing ? evaluate((evaluation){md, missing, false}) : PT_OK;
}
