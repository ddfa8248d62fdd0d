/* Setting the engine up, and taking it down. */
#include "md/engine/engine.h"

#include "md/model/specials.h"

enum { WEIGHT = 1 << 20, MOST_NEIGHBORS = 200000 };

typedef struct {
  pt_md *md;
  pt_workspace_task *task;
} job;

static pt_status run_task(void *argument, int k) {
  const job *one = argument;
  return one->task(one->md, &one->md->engine->work[k]);
}

pt_status pt_on_workspaces(pt_md *md, pt_workspace_task *task, pt_timer *timer) {
  return pt_run_parts(md->ctx, md->part_count, &(pt_task){run_task, &(job){md, task}, timer});
}

/* Each device is driven by a thread, which leaves the others for the host's share. */
static int host_parts_of(const pt_md *md) {
  const pt_context *ctx = md->ctx;
  if (ctx->devices == 0) return ctx->threads;
  return md->session.host_share > 0 ? (int)pt_max(ctx->threads - ctx->devices, 1) : 0;
}

static int64_t weight_of(const pt_md *md, int part) {
  const int devices = md->ctx->devices;
  const double share = md->session.host_share;
  if (devices == 0) return WEIGHT;
  return 1 + (int64_t)((double)WEIGHT *
                       (part < devices ? 1 - share : share * devices / host_parts_of(md)));
}

static pt_status allocate(pt_md *md, int parts, int64_t **weights) {
  pt_context *ctx = md->ctx;
  pt_engine *engine = md->engine;
  pt_part *fresh = NULL;
  pt_sums *sums = NULL;
  PT_PASS(PT_NEW(*weights, parts));
  PT_PASS(PT_NEW(engine->work, parts));
  PT_PASS(PT_NEW(engine->offers, parts));
  PT_PASS(PT_NEW(engine->exchanged, parts));
  PT_PASS(pt_halo_create_empty(ctx, parts, pt_has_triplets(md) ? PT_PAIR_TALLIES : PT_SITE_DOUBLES,
                               &engine->halo));
  PT_PASS(pt_sums_create_for_parts(ctx, parts, PT_MD_SUMS, &sums));
  md->sums = sums;
  PT_PASS(PT_NEW(fresh, parts));
  md->parts = fresh;
  md->part_count = parts;
  for (int k = 0; k < parts; k++) {
    const pt_place place = pt_place_of(ctx, k);
    fresh[k] = (pt_part){pt_atoms_like(&md->store.atoms, &place), .sums = pt_sums_of(sums, k)};
    engine->work[k] = (pt_workspace){.part = &fresh[k], .place = &fresh[k].atoms.place};
    (*weights)[k] = weight_of(md, k);
  }
  engine->migrants.record_size = (size_t)pt_record_words(&md->store.atoms) * sizeof(uint64_t);
  return PT_OK;
}

static pt_status upload_pairs(pt_md *md, pt_workspace *work) {
  const pt_pair_tables *pair = &md->engine->pair;
  if (!md->pair.style) return PT_OK;
  return pt_buffer_assign(&work->coefficients, work->place, pair->coefficients,
                          (int64_t)md->types * md->types, md->pair.style->coefficient_size);
}

static pt_status upload_tables(pt_md *md, pt_workspace *work) {
  const pt_pair_tables *pair = &md->engine->pair;
  const pt_place *place = work->place;
  PT_PASS(pt_buffer_assign(&work->masses, place, md->masses, md->types + 1, sizeof(double)));
  PT_PASS(pt_buffer_reserve(&work->findings, place, 1, sizeof(pt_findings)));
  work->part->masses = work->masses.data;
  work->part->findings = work->findings.data;
  work->number = md->engine->domain.layout.first_local + (int)(work - md->engine->work);
  if (pair->reaches2)
    PT_PASS(pt_buffer_assign(&work->reaches2, place, pair->reaches2, (int64_t)md->types * md->types,
                             sizeof(double)));
  PT_PASS(pt_buffer_assign(&work->tables, place, pair->tables.items, pair->tables.count,
                           sizeof(double)));
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
    if (pt_kind_acts(md, kind))
      PT_PASS(pt_buffer_assign(&work->bonded_coefficients[kind], place,
                               md->bonded[kind].coefficients, md->term_types[kind] + 1,
                               sizeof(pt_bonded_coefficients)));
  return upload_pairs(md, work);
}

pt_status pt_engine_update_pairs(pt_md *md) {
  PT_PASS(pt_pair_tabulate(md, &md->engine->pair));
  return pt_agree(md->ctx, pt_on_workspaces(md, upload_pairs, NULL));
}

/* Partners count as special only as far as a weight differs from 1. */
static pt_status settle_specials(pt_md *md) {
  pt_engine *engine = md->engine;
  const pt_pair_style *style = md->pair.style;
  pt_special_weights *weights = &engine->special;
  int depth = 0;
  *weights = md->special;
  for (int mark = 1; mark < PT_MARKS; mark++) {
    if (weights->plain[mark] == 1 && !(style && style->charged)) weights->coulomb[mark] = 1;
    if (weights->plain[mark] != 1 || weights->coulomb[mark] != 1) depth = mark;
    if (weights->plain[mark] == 0 && weights->coulomb[mark] == 0)
      engine->dropped_marks |= 1U << mark;
  }
  if (md->store.atoms.widths[PT_TERMS + PT_BOND] == 0) depth = 0;
  if (depth == md->special_depth) return PT_OK;
  md->special_depth = -1;
  PT_PASS(pt_find_specials(md->ctx, &md->store.atoms, depth, md->needs_term));
  md->special_depth = depth;
  return PT_OK;
}

/* A cutoff in the wrong unit would fill the memory before any list could tell. */
static pt_status check_crowding(pt_md *md) {
  const pt_edges edges = pt_edges_of(&md->box);
  const pt_xyz widths = pt_widths(&edges);
  double neighbors = (double)md->atoms * (md->box.dimension == 3 ? M_PI / 6 : M_PI / 4);
  for (int k = 0; k < md->box.dimension; k++) {
    const double span = 2 * md->engine->reach / widths.at[k];
    neighbors *= pt_is_periodic(&md->box, k) ? span : fmin(span, 1);
  }
  if (neighbors > (double)MOST_NEIGHBORS)
    return PT_FAIL(PT_ERR_INPUT,
                   "a cutoff and skin of %g give an atom about %.2g neighbours, and the limit is "
                   "%d; check their unit",
                   md->engine->reach, neighbors, MOST_NEIGHBORS);
  if (neighbors > (double)PT_FIXED_TERMS)
    pt_console_warn(md,
                    "an atom has about %.0f neighbours; its sums may overflow if more than %d of "
                    "them act as strongly as the strongest",
                    neighbors, PT_FIXED_TERMS);
  return PT_OK;
}

static pt_status prepare(pt_md *md, double sight) {
  pt_engine *engine = md->engine;
  pt_timers *timers = &md->ctx->timers;
  engine->timers.pair = pt_timer_named(timers, "pair");
  engine->timers.bonded = pt_timer_named(timers, "bonded");
  engine->timers.lists = pt_timer_named(timers, "neighbor");
  engine->timers.migrate = pt_timer_named(timers, "migrate");
  engine->timers.ghosts = pt_timer_named(timers, "ghosts");
  engine->timers.members = pt_timer_named(timers, "members");
  engine->timers.sites = pt_timer_named(timers, "sites");
  engine->scales = (pt_scales){{1, 1, 1, 1}};

  PT_PASS(pt_need_masses(md));
  PT_PASS(pt_bonded_check(md));
  PT_PASS(pt_pair_tabulate(md, &engine->pair));
  PT_PASS(pt_pair_reaches(md, &engine->pair));
  engine->bonded = pt_kind_acts(md, PT_BOND) || pt_kind_acts(md, PT_ANGLE);
  engine->reach = md->pair.style ? engine->pair.cutoff + md->neighbor.skin : 0;
  engine->sight = fmax(engine->reach, sight > 0 ? sight + md->neighbor.skin : 0);
  engine->ghost_reach = engine->sight;
  engine->has_watchers = sight > 0;
  PT_PASS(settle_specials(md));
  /* A restart's atoms are wrapped, and to do that again may change their bits. */
  if (pt_replays(md)) engine->frame = pt_frame_of(&md->box, engine->sight, engine->bonded);
  else PT_PASS(pt_wrap_store(md));
  return check_crowding(md);
}

pt_status pt_engine_start(pt_md *md, double sight) {
  pt_context *ctx = md->ctx;
  const int parts = ctx->devices + host_parts_of(md);
  int64_t *weights = NULL;
  md->tally.known = 0;
  PT_PASS(pt_agree(ctx, PT_NEW(md->engine, 1)));
  PT_PASS(prepare(md, sight));
  pt_status status = pt_agree(ctx, allocate(md, parts, &weights));
  if (status == PT_OK) status = pt_domain_create(ctx, &md->engine->domain, parts, weights);
  pt_free(weights);
  PT_PASS(status);
  PT_PASS(pt_agree(ctx, pt_on_workspaces(md, upload_tables, NULL)));
  PT_PASS(pt_deal_atoms(md));
  return pt_rebuild(md);
}

static void destroy_workspace(pt_workspace *work) {
  pt_buffer *buffers[] = {&work->masses,          &work->findings,      &work->scratch,
                          &work->staged,          &work->sites.sites,   &work->sites.identities,
                          &work->sites.values,    &work->origins,       &work->sources,
                          &work->heads,           &work->links,         &work->reaches2,
                          &work->coefficients,    &work->tables,        &work->force_sums,
                          &work->density_sums,    &work->tallies,       &work->sites_then,
                          &work->sites.molecules, &work->part->program, &work->part->results};
  for (size_t k = 0; k < PT_COUNT_OF(buffers); k++) pt_buffer_destroy(buffers[k]);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    pt_buffer_destroy(&work->members[kind]);
    pt_buffer_destroy(&work->bonded_coefficients[kind]);
  }
  for (int64_t k = 0; k < work->consignments.count; k++)
    pt_list_free(&((pt_consignment *)work->consignments.items)[k].sources);
  pt_list_free(&work->consignments);
  pt_list_free(&work->leavers);
  pt_list_free(&work->records);
  pt_list_free(&work->arrivals);
  pt_list_free(&work->offer);
  pt_full_list_destroy(&work->full);
  pt_full_list_destroy(&work->sighted);
  pt_half_list_destroy(&work->half);
}

/* The lists go first, so that their memory is there for the store. */
static pt_status take_down(pt_md *md) {
  pt_engine *engine = md->engine;
  pt_status status = PT_OK;
  if (md->parts != &md->store) {
    for (int k = 0; k < md->part_count; k++) destroy_workspace(&engine->work[k]);
    status = pt_collect_atoms(md);
    pt_free(md->parts);
  }
  if (md->sums != md->store_sums) pt_sums_destroy(md->sums);
  pt_domain_destroy(&engine->domain);
  pt_halo_destroy(engine->halo);
  pt_route_clear(&engine->migrants);
  pt_pair_tables_destroy(&engine->pair);
  pt_free(engine->work);
  pt_free(engine->offers);
  pt_free((void *)engine->exchanged);
  pt_free(engine);
  md->engine = NULL;
  md->parts = &md->store;
  md->part_count = 1;
  md->sums = md->store_sums;
  return status;
}

pt_status pt_engine_stop(pt_md *md, pt_status status) {
  pt_status mine = md->engine ? take_down(md) : PT_OK;
  md->atoms = pt_total(md->ctx, md->store.atoms.count);
  if (mine == PT_OK) mine = pt_traffic_status(&md->ctx->traffic);
  if (status == PT_STOPPED) PT_PASS(pt_agree(md->ctx, mine));
  return pt_agree(md->ctx, mine != PT_OK ? mine : status);
}
