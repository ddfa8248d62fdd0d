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
  bool by_atom; /* the tally stays with the atoms, and every place takes a full list */
} evaluation;

static pt_pair_job pair_job(const evaluation *now, int k, pt_side side) {
  const pt_engine *engine = now->md->engine;
  const pt_workspace *work = &engine->work[k];
  return (pt_pair_job){.exec = work->place->exec,
                       .side = side,
                       .tally = now->tally,
                       .by_atom = now->by_atom,
                       .owned = work->sites.owned,
                       .sites = work->sites.sites.data,
                       .identities = work->sites.identities.data,
                       .values = work->sites.values.data,
                       .rows =
                           pt_uses_full_list(now->md, work) ? work->full.rows : work->sighted.rows,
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
                       .embeddings = work->scratch.data,
                       .sums = work->part->sums,
                       .largest = work->part->findings->largest};
}

static void run_pairs(const evaluation *now, int k, pt_side side, bool densities) {
  const pt_pair_style *style = now->md->pair.style;
  pt_workspace *work = &now->md->engine->work[k];
  const pt_vector_unit unit = now->md->ctx->unit;
  if (!style) return;
  const pt_pair_job job = pair_job(now, k, side);
  const pt_pair_kernels *kernels = densities ? style->densities : style->forces;
  if (pt_is_device(work->place) || now->by_atom) {
    kernels->device(job);
    return;
  }
  if (densities || !style->densities)
    pt_half_list_narrow(&work->half, side, unit, job.sites, job.cutoff2);
  for (int mark = 0; mark < PT_MARKS; mark++) {
    const pt_sweep_list list = pt_half_list_bundles(&work->half, side, mark);
    if (list.count) kernels->host[unit]->run(&job, list);
  }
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

/* A thread adds up a few atoms' first, as many as cannot overflow. */
static void total_tallies(const pt_workspace *work) {
  const int64_t owned = work->sites.owned, run = pt_is_device(work->place) ? 1 : 256;
  uint64_t *tallies = work->tallies.data;
  PT_SUM(&work->place->exec, work->part->sums, block, pt_divide_up(owned, run), {
    for (int k = 0; k < PT_PAIR_TALLIES; k++) {
      uint64_t whole = 0;
      for (int64_t i = block * run; i < (block + 1) * run && i < owned; i++) {
        whole += tallies[i * PT_PAIR_TALLIES + k];
        tallies[i * PT_PAIR_TALLIES + k] = 0;
      }
      if (whole == 0) continue;
      PT_ADD(k, pt_fixed_high((int64_t)whole));
      PT_ADD(k, pt_fixed_low((int64_t)whole));
    }
  });
}

static pt_status finish_forces(void *argument, int k) {
  const evaluation *now = argument;
  pt_workspace *work = &now->md->engine->work[k];
  if (now->tally && !now->by_atom && now->md->pair.style && pt_uses_full_list(now->md, work))
    total_tallies(work);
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

static pt_status boundary_forces(void *now, int k) {
  run_pairs(now, k, PT_BOUNDARY, false);
  return finish_forces(now, k);
}

static pt_status triplet_forces(void *argument, int k) {
  const evaluation *now = argument;
  const pt_pair_style *style = now->md->pair.style;
  const pt_workspace *work = &now->md->engine->work[k];
  const pt_pair_job job = pair_job(now, k, PT_INTERIOR);
  pt_force_sum *of_ghosts = job.force_sums + job.owned;
  PT_FOR(&job.exec, i, work->sites.ghosts, of_ghosts[i] = (pt_force_sum){{0, 0, 0}, 0};);
  const bool is_scalar = pt_is_device(work->place) || now->by_atom;
  (is_scalar ? style->triplets : style->host_triplets[now->md->ctx->unit])->run(&job);
  return PT_OK;
}

/* What three-body terms have added to ghosts goes to their owners. */
static void add_back(const evaluation *now) {
  pt_engine *engine = now->md->engine;
  for (int k = 0; k < now->md->part_count; k++)
    engine->exchanged[k] =
        (now->by_atom ? engine->work[k].tallies : engine->work[k].force_sums).data;
  pt_halo_add_back(engine->halo, (uint64_t *const *)engine->exchanged,
                   now->by_atom ? PT_PAIR_TALLIES : sizeof(pt_force_sum) / sizeof(uint64_t));
}

static pt_bonded_job bonded_job(const pt_md *md, const pt_workspace *work, int kind) {
  return (pt_bonded_job){.exec = work->place->exec,
                         .unit = md->ctx->unit,
                         .types = md->term_types[kind],
                         .owned = work->sites.owned,
                         .width = work->part->atoms.widths[PT_TERMS + kind],
                         .members = work->members[kind].data,
                         .sites = work->sites.sites.data,
                         .coefficients = work->bonded_coefficients[kind].data};
}

/* An atom adds its own terms, in their fixed order, so they need no fixed point. */
static pt_status bonded_forces(void *argument, int k) {
  const evaluation *now = argument;
  const pt_workspace *work = &now->md->engine->work[k];
  const pt_view atoms = pt_view_of(work->part);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    if (!pt_kind_acts(now->md, kind)) continue;
    pt_bonded_job job = bonded_job(now->md, work, kind);
    job.forces = now->applies ? atoms.force : NULL;
    job.sums = now->tally ? atoms.sums + BONDED + (ptrdiff_t)kind * BONDED_SUMS : NULL;
    now->md->bonded[kind].style->kernel(job);
  }
  return PT_OK;
}

static void run_kernels(evaluation *now) {
  pt_md *md = now->md;
  pt_timer *timer = md->engine->timers.pair;
  const pt_halo_tasks forces = {.during = {interior_forces, now, timer},
                                .after = {boundary_forces, now, timer}};
  for (int k = 0; k < md->part_count; k++) {
    pt_findings_begin(&md->parts[k]);
    if (now->by_atom) pt_buffer_clear(&md->engine->work[k].tallies);
  }
  if (pt_has_triplets(md)) {
    pt_exchange_sites(md, (pt_halo_tasks){.after = {triplet_forces, now, timer}});
    add_back(now);
    pt_run_parts(md->ctx, md->part_count, &(pt_task){finish_forces, now, timer});
  } else if (md->pair.style && md->pair.style->densities) {
    pt_exchange_sites(md, (pt_halo_tasks){.during = {interior_densities, now, timer},
                                          .after = {boundary_densities, now, timer}});
    pt_exchange_values(md, forces);
  } else {
    pt_exchange_sites(md, forces);
  }
  if (md->engine->bonded && !now->by_atom)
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

/* Gives the scales of the sums that did. */
static pt_status evaluate(evaluation now, pt_scales *used) {
  pt_md *md = now.md;
  const bool totals = now.tally && !now.by_atom;
  for (bool good = false; !good;) {
    double sums[SUMS];
    int64_t found[PT_PAIR_FINDINGS];
    *used = md->engine->scales;
    run_kernels(&now);
    if (totals) pt_sums_finish(md->sums, SUMS, sums);
    if (md->ctx->traffic.failed) md->parts[0].found.largest[PT_SCALE_DENSITY] = INT64_MAX;
    pt_findings_join(md, PT_PAIR_FINDINGS, found);
    if (found[PT_MOST_CROWDED] > PT_MOST_ARMS)
      return PT_FAIL(PT_ERR_INPUT,
                     "an atom has %" PRId64 " neighbours within the cutoff at step %" PRId64
                     ", and pair style %s takes %d; check the units and the density",
                     found[PT_MOST_CROWDED], md->step, md->pair.style->name, PT_MOST_ARMS);
    PT_PASS(follow_scales(md, found, &good));
    if (good && totals) note_tally(md, now.tally, sums, used);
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
  return evaluate((evaluation){md, wanted, true}, &(pt_scales){0});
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
  return missing ? evaluate((evaluation){md, missing, false}, &(pt_scales){0}) : PT_OK;
}

static pt_status prepare_shares(pt_md *md, pt_workspace *work) {
  const int64_t owned = work->sites.owned;
  PT_PASS(pt_sighted_rows(md, work, 0, &(pt_rows){0}));
  PT_PASS(
      pt_buffer_reserve(&work->tallies, work->place, owned * PT_PAIR_TALLIES, sizeof(uint64_t)));
  return pt_buffer_reserve(&work->scratch, work->place, owned, sizeof(double));
}

/* `unit` is what a tally's last bit stands for; 0 leaves pairs out. */
static void write_shares(const pt_md *md, const pt_workspace *work, unsigned parts, int column,
                         double unit) {
  const int width = work->part->atoms.widths[column], first = width == 1 ? 0 : PT_PAIR_VIRIAL;
  const int64_t *tallies = work->tallies.data;
  const bool embeds = unit != 0 && width == 1 && md->pair.style && md->pair.style->embed;
  const double *embeddings = work->scratch.data;
  double *shares = work->part->atoms.columns[column].data;
  PT_FOR(&work->place->exec, k, work->sites.owned * width, {
    const int64_t at = k / width * PT_PAIR_TALLIES + first + k % width;
    const int64_t whole = unit == 0 ? 0 : tallies[at] + (width == 1 ? tallies[at + 1] : 0);
    shares[k] = unit * (double)whole + (embeds ? embeddings[k] : 0);
  });
  pt_buffer_clear(&work->tallies);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    if (!(parts & (unsigned)PT_BOND_PART << kind) || !pt_kind_acts(md, kind)) continue;
    pt_bonded_job job = bonded_job(md, work, kind);
    job.shares = shares, job.share_width = width;
    md->bonded[kind].style->kernel(job);
  }
}

pt_status pt_tally_atoms(pt_md *md, unsigned parts, int column) {
  const bool of_energy = md->store.atoms.widths[column] == 1;
  double unit = 0;
  if (parts & PT_PAIR_PART && md->pair.style) {
    pt_scales used;
    PT_PASS(pt_agree(md->ctx, pt_on_workspaces(md, prepare_shares, NULL)));
    PT_PASS(evaluate(
        (evaluation){md, of_energy ? PT_TALLY_ENERGY : PT_TALLY_VIRIAL, .by_atom = true}, &used));
    unit = 0.5 / used.of[of_energy ? PT_SCALE_ENERGY : PT_SCALE_VIRIAL];
  }
  for (int k = 0; k < md->part_count; k++)
    write_shares(md, &md->engine->work[k], parts, column, unit);
  return PT_OK;
}
