/* Each choice depends on those before it, so rank 0 makes them all, from the pairs that overlap. */
#include "md/engine/overlap.h"

#include "comm/directory.h"
#include "md/engine/inspect.h"

typedef struct {
  int64_t sequence;
  pt_identity atom, other;
  pt_xyz site, other_site;
} overlap;

typedef struct {
  int64_t id;
  pt_xyz site;
  bool is_doomed;
} suspect;

typedef struct {
  uint32_t group, others;
  pt_route pairs;
} search;

static bool may_go(const search *s, pt_identity atom, pt_identity other) {
  return atom.groups & s->group && other.groups & s->others;
}

static void post_pairs(void *argument, const pt_surroundings *atom) {
  search *s = argument;
  for (const pt_sighting *one = atom->neighbors; one < atom->neighbors + atom->count; one++)
    if (may_go(s, atom->who, one->who) || may_go(s, one->who, atom->who))
      pt_route_add(&s->pairs, 0,
                   &(overlap){atom->sequence, atom->who, one->who, atom->site,
                              pt_plus(atom->site, one->separation)});
}

static suspect *find(const pt_list *suspects, int64_t id) {
  return (suspect *)suspects->items +
         pt_count_records_below(suspects->items, sizeof(suspect), suspects->count, id);
}

/* An atom goes unless the other has gone. Across a periodic face, the lower id goes. */
static pt_status judge(const pt_md *md, const search *s, pt_list *suspects,
                       pt_directory *verdicts) {
  const pt_list *received = &s->pairs.received;
  const overlap *pairs = received->items;
  const pt_edges edges = pt_edges_of(&md->box);
  const double thinnest = fmin(fmin(edges.length.at[0], edges.length.at[1]), edges.length.at[2]);
  for (int64_t k = 0; k < received->count; k++) {
    const suspect one = {pairs[k].atom.id, pairs[k].site};
    PT_PASS(PT_APPEND(suspects, one));
  }
  pt_list_sort(suspects, sizeof(suspect), pt_compare_int64);
  pt_list_sort(received, sizeof *pairs, pt_compare_int64);
  for (const overlap *pair = pairs; pair < pairs + received->count; pair++) {
    suspect *atom = find(suspects, pair->atom.id);
    const suspect *other = find(suspects, pair->other.id);
    if (atom->is_doomed || !may_go(s, pair->atom, pair->other)) continue;
    const pt_xyz shift = pt_minus(pair->other_site, other->site);
    const bool is_image = pt_dot(shift, shift) > 0.25 * thinnest * thinnest;
    if (is_image ? may_go(s, pair->other, pair->atom) && atom->id > other->id : other->is_doomed)
      continue;
    atom->is_doomed = true;
    pt_directory_publish(md->ctx, verdicts, atom->id, &(int64_t){true});
  }
  return PT_OK;
}

pt_status pt_doom_overlapping(pt_md *md, double distance, uint32_t group, uint32_t others) {
  search s = {group, others, {.record_size = sizeof(overlap)}};
  pt_directory verdicts = PT_DIRECTORY(sizeof(int64_t));
  pt_list suspects = {0};
  int64_t *is_doomed = NULL;
  pt_status status = pt_engine_start(md, distance);
  if (status == PT_OK)
    status =
        pt_inspect(md, &(pt_inspection){distance, distance, 1, .look = post_pairs, .argument = &s});
  status = pt_route_exchange(md->ctx, &s.pairs, pt_engine_stop(md, status));
  const pt_view atoms = pt_view_of(&md->store);
  if (status == PT_OK) status = judge(md, &s, &suspects, &verdicts);
  if (status == PT_OK) status = PT_NEW(is_doomed, atoms.count);
  for (int64_t i = 0; i < atoms.count && is_doomed; i++)
    pt_directory_ask(md->ctx, &verdicts, atoms.identity[i].id, i);
  status = pt_directory_answer(md->ctx, &verdicts, is_doomed, status);
  for (int64_t i = 0; i < atoms.count && is_doomed; i++)
    if (is_doomed[i]) atoms.identity[i].groups = 0;
  pt_free(is_doomed);
  pt_list_free(&suspects);
  pt_route_clear(&s.pairs);
  return status;
}
