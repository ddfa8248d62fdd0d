/* When and how the neighbour lists are built anew. */
#include "md/engine/engine.h"

/* In rebuilds. Atoms keep close to their order, and parts to their load, for a good while. */
enum { SORT_INTERVAL = 16, CUT_INTERVAL = 10 };
#define TOLERATED_LOAD 1.15

static pt_status find_sites(pt_md *md, pt_workspace *work) {
  const pt_view atoms = pt_view_of(work->part);
  const pt_frame frame = md->engine->frame;
  PT_PASS(pt_buffer_reserve(&work->sites.sites, work->place, atoms.count, sizeof(pt_site)));
  pt_site *sites = work->sites.sites.data;
  int64_t *largest = atoms.findings->largest;
  pt_findings_begin(work->part);
  PT_EACH(&atoms.exec, i, atoms.count, {
    const pt_xyz site = pt_site_of(&frame, atoms.position[i]);
    sites[i] = (pt_site){site, 0};
    for (int k = 0; k < 3; k++) {
      PT_RAISE(&largest[k], pt_rank_of(-site.at[k]));
      PT_RAISE(&largest[k + 3], pt_rank_of(site.at[k]));
    }
  });
  pt_findings_end(work->part);

  work->sites.owned = atoms.count;
  work->rules = (pt_list_rules){.frame = frame,
                                .reach = md->engine->reach,
                                .reaches2 = work->reaches2.data,
                                .types = md->types,
                                .specials = atoms.table->columns[PT_SPECIALS].data,
                                .special_width = atoms.table->widths[PT_SPECIALS],
                                .exclusions = md->neighbor.exclusions};
  for (int k = 0; k < 3 && atoms.count; k++) {
    work->rules.lowest.at[k] = -pt_value_of_rank(work->part->found.largest[k]);
    work->rules.highest.at[k] = pt_value_of_rank(work->part->found.largest[k + 3]);
  }
  return PT_OK;
}

/* Neighbours in space become neighbours in memory. */
static pt_status sort_atoms(pt_md *md, pt_workspace *work) {
  pt_cells *cells =
      pt_uses_full_list(md, work) ? &work->full.cells[PT_INTERIOR] : &work->half.cells;
  PT_PASS(find_sites(md, work));
  const int64_t count = work->sites.owned;
  const pt_grid grid = pt_grid_for(&work->rules, count, PT_HALF_LIST_SLICES);
  PT_PASS(pt_cells_sort(cells, work->place, &grid, work->sites.sites.data, 0, count));
  return pt_atoms_select(&work->part->atoms, cells->order.data, count, &work->scratch);
}

static pt_status prepare_own_sites(pt_md *md, pt_workspace *work) {
  const pt_engine *engine = md->engine;
  if ((engine->rebuilds - engine->cut_at) % SORT_INTERVAL == 0) PT_PASS(sort_atoms(md, work));
  PT_PASS(find_sites(md, work));
  const pt_view atoms = pt_view_of(work->part);
  const pt_place *place = work->place;
  pt_sites *sites = &work->sites;
  PT_PASS(pt_buffer_reserve(&work->origins, place, atoms.count, sizeof(pt_xyz)));
  PT_PASS(pt_buffer_reserve(&sites->identities, place, atoms.count, sizeof(pt_identity)));
  PT_PASS(pt_buffer_reserve(&sites->values, place, atoms.count, sizeof(double)));
  pt_copy_words(place, work->origins.data, atoms.position, 3 * atoms.count);
  pt_copy_words(place, sites->identities.data, atoms.identity, 2 * atoms.count);
  if (atoms.charge) pt_copy_words(place, sites->values.data, atoms.charge, atoms.count);
  if (md->neighbor.exclusions.needs_molecules) {
    PT_PASS(pt_buffer_reserve(&sites->molecules, place, atoms.count, sizeof(int64_t)));
    pt_copy_words(place, sites->molecules.data, atoms.molecule, atoms.count);
  }
  return pt_consign_border(md, work);
}

static pt_status build_lists(pt_md *md, pt_workspace *work) {
  const pt_sites *sites = &work->sites;
  const pt_place *place = work->place;
  const bool full = pt_uses_full_list(md, work);
  /* A half list adds to ghosts too, which costs less than to ask. Nobody reads their sums. */
  const int64_t summed = sites->owned + (full && !pt_has_triplets(md) ? 0 : sites->ghosts);
  work->sighted_cutoff = -1;
  PT_PASS(pt_buffer_reserve(&work->force_sums, place, summed, sizeof(pt_force_sum)));
  pt_buffer_clear(&work->force_sums);
  if (md->engine->has_watchers) {
    PT_PASS(
        pt_buffer_reserve(&work->sites_then, place, sites->owned + sites->ghosts, sizeof(pt_site)));
    pt_copy_words(place, work->sites_then.data, sites->sites.data,
                  PT_SITE_DOUBLES * (sites->owned + sites->ghosts));
  }
  if (!md->pair.style) return PT_OK;
  if (md->pair.style->densities) {
    PT_PASS(pt_buffer_reserve(&work->density_sums, place, summed, sizeof(uint64_t)));
    pt_buffer_clear(&work->density_sums);
  }
  if (!full) {
    const bool few_act = md->engine->pair.cutoff < 0.75 * work->rules.reach;
    const pt_half_list_use use = md->pair.style->densities ? PT_PRUNED
                                 : few_act                 ? PT_FILTERED
                                                           : PT_AS_LISTED;
    return pt_half_list_build(&work->half, place, md->ctx->unit, sites, &work->rules,
                              md->engine->dropped_marks, use);
  }
  PT_PASS(pt_buffer_reserve(&work->tallies, place, summed * PT_PAIR_TALLIES, sizeof(uint64_t)));
  PT_PASS(pt_full_list_build(&work->full, place, sites, &work->rules));
  if (pt_has_triplets(md)) pt_full_list_order(&work->full, place, sites, md->engine->dropped_marks);
  return PT_OK;
}

static double fullest_load(const pt_md *md) {
  const pt_domain *domain = &md->engine->domain;
  const int64_t *before = domain->weight_before;
  double load = 0;
  for (int k = 0; k < md->part_count; k++) {
    const int part = md->engine->work[k].number;
    const double share = (double)md->atoms * (double)(before[part + 1] - before[part]) /
                         (double)before[domain->layout.parts];
    /* A few atoms more or less are noise. */
    load = fmax(load, ((double)md->parts[k].atoms.count + 100) / (share + 100));
  }
  return pt_largest(md->ctx, load);
}

/* Cuts the box anew once the fullest part has grown well past what it had after the last cut. */
static pt_status keep_balance(pt_md *md) {
  pt_engine *engine = md->engine;
  if (engine->domain.layout.parts == 1 || (engine->rebuilds - engine->cut_at) % CUT_INTERVAL)
    return PT_OK;
  if (engine->rebuilds) {
    if (fullest_load(md) <= TOLERATED_LOAD * engine->fair_load) return PT_OK;
    PT_PASS(pt_agree(md->ctx, pt_collect_atoms(md)));
    PT_PASS(pt_deal_atoms(md));
  }
  engine->fair_load = fullest_load(md);
  return PT_OK;
}

pt_status pt_rebuild(pt_md *md) {
  pt_engine *engine = md->engine;
  const double started = pt_now();
  /* The first time, the atoms have just been wrapped and dealt. */
  if (engine->rebuilds) PT_PASS(pt_migrate(md));
  PT_PASS(keep_balance(md));
  const pt_status status = pt_on_workspaces(md, prepare_own_sites, NULL);
  pt_timer_stop(engine->timers.migrate, started);
  PT_PASS(pt_deliver_ghosts(md, status));
  if (engine->bonded) PT_PASS(pt_find_members(md));
  PT_PASS(pt_agree(md->ctx, pt_on_workspaces(md, build_lists, engine->timers.lists)));
  engine->box_then = md->box;
  engine->age = 0;
  engine->must_rebuild = false;
  engine->rebuilds++;
  return PT_OK;
}

/* Half the skin, less what the box's corners have used up by moving. */
static double allowed_move(const pt_md *md) {
  const pt_box *now = &md->box, *then = &md->engine->box_then;
  double furthest = 0, second = 0;
  for (int k = 0; k < 8; k += now->triclinic ? 1 : 7) {
    const pt_xyz move = pt_minus(pt_corner(now, k), pt_corner(then, k));
    const double distance = sqrt(pt_dot(move, move));
    /* As in lmp, a tilted box forgets the furthest corner so far when a later one beats it. */
    if (!now->triclinic || distance <= furthest) second = fmax(second, fmin(furthest, distance));
    furthest = fmax(furthest, distance);
  }
  return fmax(0.5 * (md->neighbor.skin - (furthest + second)), 0);
}

static pt_status move_sites(pt_md *md, pt_workspace *work) {
  const pt_view atoms = pt_view_of(work->part);
  const pt_frame frame = md->engine->frame;
  pt_site *sites = work->sites.sites.data;
  PT_FOR(&atoms.exec, i, atoms.count, sites[i].xyz = pt_site_of(&frame, atoms.position[i]););
  return PT_OK;
}

static pt_status move_and_watch_sites(pt_md *md, pt_workspace *work) {
  const pt_view atoms = pt_view_of(work->part);
  const pt_frame frame = md->engine->frame;
  const pt_xyz *origins = work->origins.data;
  const double allowed = allowed_move(md);
  pt_site *sites = work->sites.sites.data;
  pt_findings_begin(work->part);
  PT_EACH(&atoms.exec, i, atoms.count, {
    const pt_xyz position = atoms.position[i], move = pt_minus(position, origins[i]);
    sites[i].xyz = pt_site_of(&frame, position);
    if (!(pt_dot(move, move) <= allowed * allowed)) PT_RAISE(atoms.findings->largest, 1);
  });
  pt_findings_end(work->part);
  return PT_OK;
}

void pt_engine_catch_up(pt_md *md) {
  pt_engine *engine = md->engine;
  engine->migrants.record_size = (size_t)pt_record_words(&md->store.atoms) * sizeof(uint64_t);
  engine->frame = pt_frame_of(&md->box, engine->sight, engine->bonded);
  pt_on_workspaces(md, move_sites, NULL);
}

bool pt_engine_follow(pt_md *md, bool eager) {
  pt_engine *engine = md->engine;
  const pt_neighbor_settings *schedule = &md->neighbor;
  md->tally.known = 0;
  engine->age++;
  engine->frame = pt_frame_of(&md->box, engine->sight, engine->bonded);
  if (engine->must_rebuild) return true;
  if (schedule->once ||
      (!eager && (engine->age < schedule->delay || engine->age % schedule->every))) {
    pt_on_workspaces(md, move_sites, engine->timers.sites);
    return false;
  }
  int64_t moved = 1;
  if (eager || schedule->check) {
    pt_on_workspaces(md, move_and_watch_sites, engine->timers.sites);
    pt_findings_join(md, 1, &moved);
  }
  return moved == 1;
}
