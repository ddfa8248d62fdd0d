/* Finds the members of bonds and angles among a part's sites. From an atom outwards along its term,
 * each member is the image that is nearest to the member before. */
#include "md/engine/engine.h"

typedef struct {
  const pt_site *sites;
  const pt_identity *identities;
  int32_t *heads, *links; /* chains of sites, which end in -1 */
  int bits;
  double surely_nearest;
} lookup;

/* Ids that follow each other stay together, and those with a stride still spread. */
static inline int64_t bucket_of(const lookup *table, int64_t id) {
  return (id + (id >> table->bits) + (id >> 2 * table->bits)) & (((int64_t)1 << table->bits) - 1);
}

static inline int32_t nearest_image(const lookup *table, int32_t from, int64_t id) {
  const pt_xyz origin = table->sites[from].xyz;
  const double sense = table->identities[from].id < id ? 1 : -1;
  int32_t best = -1;
  pt_xyz best_separation = {{0, 0, 0}};
  for (int32_t site = table->heads[bucket_of(table, id)]; site >= 0; site = table->links[site]) {
    if (table->identities[site].id != id) continue;
    const pt_xyz separation = pt_minus(table->sites[site].xyz, origin);
    if (pt_dot(separation, separation) < table->surely_nearest) return site;
    if (best < 0 || pt_is_nearer(separation, best_separation, sense))
      best = site, best_separation = separation;
  }
  return -2 - best; /* -1 if there is none; else it may not be the nearest of all */
}

/* Says whether all were found. If `trusting`, the nearest images are known to be here. */
static inline bool find_term(const lookup *table, int32_t atom, const int64_t *term, int size,
                             bool trusting, int32_t *found) {
  const int64_t *ids = term + 1;
  int32_t *members = found + 1;
  int own = 0;
  while (ids[own] != table->identities[atom].id) own++;
  members[own] = atom;
  for (int step = 1; step < size; step++) {
    const int k = own + step < size ? own + step : size - 1 - step;
    members[k] = nearest_image(table, members[k > own ? k - 1 : k + 1], ids[k]);
    if (members[k] < -1 && trusting) members[k] = -2 - members[k];
    if (members[k] >= 0) continue;
    members[0] = -1;
    return false;
  }
  return true;
}

static pt_status hash_sites(pt_workspace *work, lookup *out) {
  const int64_t count = work->sites.owned + work->sites.ghosts;
  int bits = 4;
  while ((int64_t)1 << bits < count) bits++;
  PT_PASS(pt_buffer_reserve(&work->heads, work->place, (int64_t)1 << bits, sizeof(int32_t)));
  PT_PASS(pt_buffer_reserve(&work->links, work->place, count, sizeof(int32_t)));
  const lookup table = {work->sites.sites.data,
                        work->sites.identities.data,
                        work->heads.data,
                        work->links.data,
                        bits,
                        work->rules.frame.surely_nearest};
  PT_FOR(&work->place->exec, k, (int64_t)1 << bits, table.heads[k] = -1;);
  /* Backwards, so that on the host a chain starts with the own atom, the likeliest image. */
  PT_EACH(&work->place->exec, k, count, {
    const int32_t site = (int32_t)(count - 1 - k);
    table.links[site] =
        PT_EXCHANGE(&table.heads[bucket_of(&table, table.identities[site].id)], site);
  });
  *out = table;
  return PT_OK;
}

static pt_status find_kind(pt_workspace *work, lookup table, int kind, bool trusting) {
  const pt_atoms *atoms = &work->part->atoms;
  const int64_t width = atoms->widths[PT_TERMS + kind];
  const int size = pt_members_of(kind);
  PT_PASS(
      pt_buffer_reserve(&work->members[kind], work->place, atoms->count * width, sizeof(int32_t)));
  const int64_t *terms = atoms->columns[PT_TERMS + kind].data;
  int32_t *members = work->members[kind].data;
  pt_findings *findings = work->part->findings;
  PT_EACH(&work->place->exec, atom, atoms->count, {
    for (int64_t at = atom * width; at < (atom + 1) * width; at += size + 1) {
      members[at] = (int32_t)terms[at];
      if (terms[at] == 0) break;
      /* With a constant size, the common case needs no loops. */
      if (size == 2 ? !find_term(&table, (int32_t)atom, terms + at, 2, trusting, members + at)
                    : !find_term(&table, (int32_t)atom, terms + at, size, trusting, members + at))
        PT_RAISE(findings->largest, 1);
    }
  });
  return PT_OK;
}

static pt_status find_all(pt_md *md, pt_workspace *work, bool trusting) {
  lookup table;
  PT_PASS(hash_sites(work, &table));
  pt_findings_begin(work->part);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
    if (pt_kind_acts(md, kind)) PT_PASS(find_kind(work, table, kind, trusting));
  pt_findings_end(work->part);
  return PT_OK;
}

static pt_status find_warily(pt_md *md, pt_workspace *work) { return find_all(md, work, false); }
static pt_status find_trustingly(pt_md *md, pt_workspace *work) { return find_all(md, work, true); }

pt_status pt_find_members(pt_md *md) {
  pt_timer *timer = md->engine->timers.members;
  int64_t missing = 0;
  PT_PASS(pt_agree(md->ctx, pt_on_workspaces(md, find_warily, timer)));
  pt_findings_join(md, 1, &missing);
  if (missing != 1) return PT_OK;
  PT_PASS(pt_consign_far_members(md));
  PT_PASS(pt_deliver_ghosts(md, PT_OK));
  return pt_agree(md->ctx, pt_on_workspaces(md, find_trustingly, timer));
}
