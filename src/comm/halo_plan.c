#include "comm/halo_plan.h"

#include <string.h>

#include "base/options.h"
#include "comm/collective.h"
#include "comm/route.h"
#include "device/runtime.h"

typedef struct {
  int64_t id, wanted_by;
} request;

static pt_status plan_receipts(pt_halo *halo, const pt_layout *layout, int k,
                               const pt_ghosts *ghosts, pt_route *requests) {
  const int me = layout->first_local + k;
  pt_halo_part *part = &halo->part[k];

  part->owned = layout->start[me + 1] - layout->start[me];
  part->ghosts = ghosts->count;
  part->lower_ghosts = pt_count_below(ghosts->ids, ghosts->count, layout->start[me]);
  part->first_receipt = halo->receipts.count;

  for (int64_t at = 0; at < ghosts->count; part->receipts++) {
    const int peer = pt_layout_part_of(layout, ghosts->ids[at]);
    const int64_t end = pt_count_below(ghosts->ids, ghosts->count, layout->start[peer + 1]);
    const pt_link link = {.part = k,
                          .peer = peer,
                          .peer_rank = pt_layout_rank_of_part(halo->ctx, layout, peer),
                          .count = (int)(end - at),
                          .at = at};
    PT_PASS(PT_APPEND(&halo->receipts, link));
    for (; at < end; at++) pt_route_add(requests, link.peer_rank, &(request){ghosts->ids[at], me});
  }
  return PT_OK;
}

/* Neighbours that want the same values share them in the outbox. */
static void share_with_previous(pt_list *sent, pt_link *link) {
  const int32_t *mine = (const int32_t *)sent->items + link->at;
  if (link->at < link->count) return;
  if (memcmp(mine - link->count, mine, (size_t)link->count * sizeof *mine) != 0) return;
  link->at -= link->count;
  sent->count -= link->count;
}

static pt_status plan_sends(pt_halo *halo, const pt_layout *layout, const pt_list *received) {
  const request *requests = received->items;
  for (int64_t at = 0; at < received->count;) {
    const int owner = pt_layout_part_of(layout, requests[at].id),
              peer = (int)requests[at].wanted_by;
    pt_list *sent = &halo->part[owner - layout->first_local].sent;
    pt_link link = {.part = owner - layout->first_local,
                    .peer = peer,
                    .peer_rank = pt_layout_rank_of_part(halo->ctx, layout, peer),
                    .at = sent->count};
    for (; at < received->count && requests[at].wanted_by == peer &&
           requests[at].id < layout->start[owner + 1];
         at++, link.count++) {
      const int32_t position = (int32_t)(requests[at].id - layout->start[owner]);
      PT_PASS(PT_APPEND(sent, position));
    }
    share_with_previous(sent, &link);
    PT_PASS(PT_APPEND(&halo->sends, link));
  }
  return PT_OK;
}

static pt_status reserve_buffers(void *argument, int k) {
  const pt_halo *halo = argument;
  pt_halo_part *part = &halo->part[k];
  const pt_place *place = &part->place;
  const size_t size = (size_t)halo->widest * sizeof(double);
  PT_PASS(pt_buffer_assign(&part->sent_there, place, part->sent.items, part->sent.count,
                           sizeof(int32_t)));
  PT_PASS(pt_buffer_reserve_staged(&part->outbox, place, part->sent.count, size));
  if (!pt_is_device(place) || part->ghosts <= part->inbox_capacity) return PT_OK;
  if (part->inbox) pt_pinned_free(place->exec.device, part->inbox);
  const int64_t capacity = part->ghosts + part->ghosts / 8;
  part->inbox = pt_pinned_alloc(place->exec.device, (size_t)capacity * size);
  part->inbox_capacity = part->inbox ? capacity : 0;
  return part->inbox ? PT_OK : PT_ERR_MEMORY;
}

static void join_local_links(pt_halo *halo) {
  const pt_link *send = halo->sends.items;
  pt_link *receipts = halo->receipts.items;
  for (int64_t k = 0; k < halo->receipts.count; k++) {
    if (receipts[k].peer_rank != halo->ctx->rank) continue;
    while (send->peer_rank != halo->ctx->rank) send++;
    receipts[k].source = send++;
  }
}

pt_status pt_halo_equip(pt_halo *halo) {
  PT_PASS(
      pt_run_parts(halo->ctx, halo->parts, &(pt_task){.run = reserve_buffers, .argument = halo}));
  join_local_links(halo);
  return pt_list_reserve(&halo->requests, halo->sends.count + halo->receipts.count + 1,
                         sizeof(MPI_Request));
}

static pt_status ask_owners(pt_halo *halo, const pt_layout *layout, const pt_ghosts *ghosts,
                            pt_route *requests) {
  for (int k = 0; k < halo->parts; k++)
    PT_PASS(plan_receipts(halo, layout, k, &ghosts[k], requests));
  return PT_OK;
}

static pt_status answer_requests(pt_halo *halo, const pt_layout *layout, const pt_list *requests) {
  PT_PASS(plan_sends(halo, layout, requests));
  return pt_halo_equip(halo);
}

static pt_status create(pt_context *ctx, const pt_layout *layout, const pt_ghosts *ghosts,
                        int width, bool on_host, pt_halo **out) {
  pt_status status;
  pt_halo *halo = NULL;
  pt_route requests = {.record_size = sizeof(request)};
  PT_TRY(pt_agree(ctx, pt_halo_create_empty(ctx, layout->local_parts, width, &halo)));
  if (on_host) halo->part->place = pt_place_of(ctx, ctx->devices);
  PT_TRY(pt_route_exchange(ctx, &requests, ask_owners(halo, layout, ghosts, &requests)));
  PT_TRY(pt_agree(ctx, answer_requests(halo, layout, &requests.received)));
done:
  pt_route_clear(&requests);
  if (status != PT_OK) pt_halo_destroy(halo);
  *out = status == PT_OK ? halo : NULL;
  return status;
}

pt_status pt_halo_create_for_ghosts(pt_context *ctx, const pt_layout *layout,
                                    const pt_ghosts *ghosts, pt_halo **out) {
  return create(ctx, layout, ghosts, 1, false, out);
}

pt_status pt_halo_create_on_host(pt_context *ctx, const pt_layout *layout, const pt_ghosts *ghosts,
                                 pt_halo **out) {
  return create(ctx, layout, ghosts, 1, true, out);
}

static pt_status check_ghosts(const pt_layout *layout, int part, pt_ghosts ghosts) {
  const int64_t *own = layout->start + layout->first_local + part;
  if (ghosts.count < 0 || ghosts.count > INT32_MAX || (ghosts.count && !ghosts.ids))
    return PT_FAIL(PT_ERR_INPUT, "a part has %" PRId64 " ghosts, or no ids for them; correct that",
                   ghosts.count);
  for (int64_t k = 0; k < ghosts.count; k++) {
    const int64_t id = ghosts.ids[k];
    if (id < (k ? ghosts.ids[k - 1] + 1 : 0) || id >= layout->total ||
        (id >= own[0] && id < own[1]))
      return PT_FAIL(PT_ERR_INPUT,
                     "%" PRId64 " cannot be a ghost there; give rising ids of other parts' items",
                     id);
  }
  return PT_OK;
}

static pt_status read_options(const pt_layout *layout, const pt_halo_options *given, int *width,
                              pt_ghosts *ghosts) {
  pt_halo_options options;
  PT_PASS(pt_options_read(&options, sizeof options, given, "pt_halo_options"));
  if (!options.ids || !options.counts || options.width < 0 || options.width > INT16_MAX)
    return PT_FAIL(PT_ERR_INPUT, "pt_halo_options is wrong; give ids, counts and a width up to %d",
                   INT16_MAX);
  *width = options.width ? (int)options.width : 1;
  for (int k = 0; k < layout->local_parts; k++) {
    ghosts[k] = (pt_ghosts){(int64_t *)options.ids[k], options.counts[k]}; /* only read */
    PT_PASS(check_ghosts(layout, k, ghosts[k]));
    if (ghosts[k].count * *width > INT32_MAX)
      return PT_FAIL(PT_ERR_INPUT, "a part's ghosts hold 2^31 doubles or more; use more ranks");
  }
  return PT_OK;
}

pt_status pt_halo_create(pt_context *ctx, const pt_layout *layout, const pt_halo_options *options,
                         pt_halo **out) {
  pt_ghosts *ghosts = NULL;
  int width = 1;
  *out = NULL;
  pt_status status = PT_NEW(ghosts, layout->local_parts);
  PT_TRY(pt_agree(ctx, status == PT_OK ? read_options(layout, options, &width, ghosts) : status));
  if (pt_all_same(ctx, (uint64_t)width)) status = create(ctx, layout, ghosts, width, false, out);
  else status = PT_FAIL(PT_ERR_INPUT, "the ranks differ in the halo's width; give all the same");
done:
  pt_free(ghosts);
  return status;
}

void pt_halo_destroy(pt_halo *halo) {
  if (!halo) return;
  for (int k = 0; k < halo->parts; k++) {
    pt_halo_part *part = &halo->part[k];
    pt_list_free(&part->sent);
    pt_buffer_destroy(&part->sent_there);
    pt_buffer_destroy(&part->outbox);
    if (part->inbox) pt_pinned_free(part->place.exec.device, part->inbox);
  }
  pt_list_free(&halo->sends);
  pt_list_free(&halo->receipts);
  pt_list_free(&halo->requests);
  pt_route_clear(&halo->notices);
  pt_free(halo->part);
  pt_free(halo);
}

const int32_t *pt_halo_sent(const pt_halo *halo, int part, int64_t *count) {
  *count = halo->part[part].sent.count;
  return halo->part[part].sent.items;
}
