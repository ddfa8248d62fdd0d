/* The slow way to the members of a term, which works for a bond of any length: look up where they
 * are, and order the right images from their owners. */
#include <stdlib.h>
#include <string.h>

#include "comm/directory.h"
#include "md/engine/engine.h"

enum { MOST_MEMBERS = 3 };

typedef struct {
  pt_xyz site;
  int32_t part, atom;
  int64_t id; /* 0 until it is found */
} address;

typedef struct {
  int part, size, own;
  int64_t ids[MOST_MEMBERS];
} open_term;

typedef struct {
  int owner, peer;
  pt_ghost_source source;
} order;

static pt_status download_copy(const pt_place *place, const void *from, int64_t count, size_t size,
                               pt_list *copy) {
  copy->count = 0;
  if (!pt_list_extend(copy, count * (int64_t)size, 1)) return PT_ERR_MEMORY;
  pt_download(place, copy->items, from, (size_t)count * size);
  return PT_OK;
}

static pt_status list_open_terms(const pt_workspace *work, int kind, const pt_identity *who,
                                 pt_list *open) {
  pt_status status;
  const pt_atoms *atoms = &work->part->atoms;
  const int64_t width = atoms->widths[PT_TERMS + kind], words = atoms->count * width;
  const int size = pt_members_of(kind);
  pt_list terms = {0}, members = {0};
  PT_TRY(download_copy(work->place, atoms->columns[PT_TERMS + kind].data, words, 8, &terms));
  PT_TRY(download_copy(work->place, work->members[kind].data, words, sizeof(int32_t), &members));
  for (int64_t at = 0; at < words; at += size + 1) {
    const int64_t *term = (const int64_t *)terms.items + at;
    if (term[0] == 0 || ((const int32_t *)members.items)[at + 1] >= 0) continue;
    open_term one = {.part = work->number, .size = size};
    memcpy(one.ids, term + 1, (size_t)size * sizeof *term);
    while (one.ids[one.own] != who[at / width].id) one.own++;
    PT_TRY(PT_APPEND(open, one));
  }
done:
  pt_list_free(&terms);
  pt_list_free(&members);
  return status;
}

static pt_status survey_part(const pt_md *md, const pt_workspace *work, pt_directory *directory,
                             pt_list *open) {
  pt_status status;
  pt_list sites = {0}, identities = {0};
  const int64_t count = work->sites.owned;
  PT_TRY(download_copy(work->place, work->sites.sites.data, count, sizeof(pt_site), &sites));
  PT_TRY(download_copy(work->place, work->sites.identities.data, count, sizeof(pt_identity),
                       &identities));
  const pt_identity *who = identities.items;
  for (int32_t k = 0; k < count; k++)
    pt_directory_publish(
        md->ctx, directory, who[k].id,
        &(address){((const pt_site *)sites.items)[k].xyz, work->number, k, who[k].id});
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
    if (pt_kind_acts(md, kind)) PT_TRY(list_open_terms(work, kind, who, open));
done:
  pt_list_free(&sites);
  pt_list_free(&identities);
  return status;
}

static pt_status look_up(pt_md *md, pt_list *open, address **addresses) {
  pt_directory directory = PT_DIRECTORY(sizeof(address));
  pt_status status = PT_OK;
  for (int k = 0; k < md->part_count && status == PT_OK; k++)
    status = survey_part(md, &md->engine->work[k], &directory, open);
  if (status == PT_OK) status = PT_NEW(*addresses, open->count * MOST_MEMBERS);
  const open_term *terms = open->items;
  for (int64_t t = 0; t < open->count && status == PT_OK; t++)
    for (int k = 0; k < terms[t].size; k++)
      pt_directory_ask(md->ctx, &directory, terms[t].ids[k], t * MOST_MEMBERS + k);
  return pt_directory_answer(md->ctx, &directory, *addresses, status);
}

typedef struct {
  pt_route orders;
  double usual;     /* the furthest that a member may be, and still widen the ghosts' reach */
  double longest;   /* of such distances */
  int64_t negative; /* of the lowest id that does not exist */
} ordering;

static void order_term(const pt_md *md, const open_term *term, const address *found,
                       ordering *job) {
  const pt_frame *frame = &md->engine->frame;
  pt_xyz images[MOST_MEMBERS];
  images[term->own] = found[term->own].site;
  for (int step = 1; step < term->size; step++) {
    const int k = term->own + step < term->size ? term->own + step : term->size - 1 - step;
    const int from = k > term->own ? k - 1 : k + 1;
    if (found[k].id == 0) job->negative = pt_max(job->negative, -term->ids[k]);
    const pt_xyz shift =
        pt_nearest_shift(&frame->edges, frame->periodic, pt_minus(found[k].site, images[from]),
                         term->ids[from] < term->ids[k] ? 1 : -1);
    images[k] = pt_plus(found[k].site, pt_along(&frame->edges, shift));
    const pt_xyz away = pt_minus(images[k], images[term->own]);
    if (sqrt(pt_dot(away, away)) < job->usual)
      job->longest = fmax(job->longest, sqrt(pt_dot(away, away)));
    if (found[k].part == term->part && pt_dot(shift, shift) == 0) continue;
    const order wanted = {
        found[k].part,
        term->part,
        {found[k].atom, {(int16_t)shift.at[0], (int16_t)shift.at[1], (int16_t)shift.at[2]}}};
    pt_route_add(&job->orders,
                 pt_layout_rank_of_part(md->ctx, &md->engine->domain.layout, wanted.owner),
                 &wanted);
  }
}

static int compare_sources(const void *a, const void *b) {
  const pt_ghost_source *x = a, *y = b;
  return x->atom != y->atom ? x->atom - y->atom : memcmp(x->shift, y->shift, sizeof x->shift);
}

/* A ghost that came twice would exert its pair forces twice. */
static pt_status drop_repeats(pt_md *md, pt_workspace *work) {
  (void)md;
  for (int64_t k = 0; k < work->consignments.count; k++) {
    pt_list *list = &((pt_consignment *)work->consignments.items)[k].sources;
    pt_ghost_source *sources = list->items;
    if (list->count == 0) continue;
    qsort(sources, (size_t)list->count, sizeof *sources, compare_sources);
    int64_t kept = 1;
    for (int64_t s = 1; s < list->count; s++)
      if (compare_sources(&sources[kept - 1], &sources[s]) != 0) sources[kept++] = sources[s];
    list->count = kept;
  }
  return PT_OK;
}

static pt_status fill_orders(pt_md *md, const pt_list *received) {
  pt_engine *engine = md->engine;
  const order *orders = received->items;
  for (int64_t k = 0; k < received->count; k++)
    PT_PASS(pt_consign(&engine->work[orders[k].owner - engine->domain.layout.first_local],
                       orders[k].peer, orders[k].source));
  return pt_on_workspaces(md, drop_repeats, NULL);
}

pt_status pt_consign_far_members(pt_md *md) {
  pt_status status;
  pt_engine *engine = md->engine;
  pt_list open = {0};
  address *addresses = NULL;
  const double spacing = pow(pt_volume(&md->box) / (double)md->atoms, 1.0 / md->box.dimension);
  ordering job = {{.record_size = sizeof(order)}, 3 * fmax(engine->sight, spacing), 0, INT64_MIN};
  PT_TRY(look_up(md, &open, &addresses));
  for (int64_t t = 0; t < open.count && addresses; t++)
    order_term(md, (const open_term *)open.items + t, addresses + t * MOST_MEMBERS, &job);
  pt_maxima(md->ctx, &job.negative, 1);
  if (job.negative != INT64_MIN)
    PT_TRY(PT_FAIL(engine->rebuilds ? PT_ERR_LOST_ATOM : PT_ERR_INPUT,
                   "atom %" PRId64 " is gone at step %" PRId64 ", but a bond or angle needs it; "
                   "delete or lose only atoms without them",
                   -job.negative, md->step));
  PT_TRY(pt_route_exchange(md->ctx, &job.orders, PT_OK));
  PT_TRY(pt_agree(md->ctx, fill_orders(md, &job.orders.received)));
  engine->ghost_reach = fmax(engine->ghost_reach, 1.1 * pt_largest(md->ctx, job.longest));
done:
  pt_route_clear(&job.orders);
  pt_free(addresses);
  pt_list_free(&open);
  return status;
}
