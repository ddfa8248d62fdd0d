/* A halo whose pattern the senders choose, again and again. */
#include <stdlib.h>

#include "comm/collective.h"
#include "comm/halo_plan.h"

typedef struct {
  int from, to, count;
} notice;

pt_status pt_halo_create_empty(pt_context *ctx, int parts, int widest, pt_halo **out) {
  PT_PASS(PT_NEW(*out, 1));
  pt_halo *halo = *out;
  *halo = (pt_halo){.ctx = ctx,
                    .widest = widest,
                    .timer = pt_timer_named(&ctx->timers, "halo"),
                    .notices = {.record_size = sizeof(notice)}};
  PT_PASS(PT_NEW(halo->part, parts));
  halo->parts = parts;
  for (int k = 0; k < parts; k++) halo->part[k].place = pt_place_of(ctx, k);
  return PT_OK;
}

static int compare_pairs(int a_first, int a_second, int b_first, int b_second) {
  return a_first != b_first ? a_first - b_first : a_second - b_second;
}

static int compare_sends(const void *a, const void *b) {
  const pt_link *x = a, *y = b;
  return compare_pairs(x->peer, x->part, y->peer, y->part);
}

static int compare_notices(const void *a, const void *b) {
  const notice *x = a, *y = b;
  return compare_pairs(x->to, x->from, y->to, y->from);
}

static pt_status plan_sends(pt_halo *halo, const pt_layout *layout, int k,
                            const pt_halo_offer *offer) {
  const int me = layout->first_local + k;
  pt_halo_part *part = &halo->part[k];
  part->owned = offer->owned;
  part->ghosts = part->receipts = part->sent.count = part->kept.count = 0;
  int32_t *sent = pt_list_extend(&part->sent, offer->count, sizeof *sent);
  if (!sent) return PT_ERR_MEMORY;
  for (int64_t at = 0; at < offer->count;) {
    const int peer = offer->items[at].peer;
    pt_link link = {.part = k,
                    .peer = peer,
                    .peer_rank = pt_layout_rank_of_part(halo->ctx, layout, peer),
                    .at = at};
    for (; at < offer->count && offer->items[at].peer == peer; at++, link.count++)
      sent[at] = offer->items[at].position;
    if (peer == me) part->kept = (pt_kept){.count = link.count, .from = link.at};
    else PT_PASS(PT_APPEND(&halo->sends, link));
    if (peer != me) pt_route_add(&halo->notices, link.peer_rank, &(notice){me, peer, link.count});
  }
  return PT_OK;
}

static pt_status plan_receipts(pt_halo *halo, const pt_layout *layout) {
  const pt_list *received = &halo->notices.received;
  notice *notices = received->items;
  qsort(notices, (size_t)received->count, sizeof *notices, compare_notices);
  for (int64_t k = 0; k < received->count; k++) {
    pt_halo_part *part = &halo->part[notices[k].to - layout->first_local];
    const pt_link link = {.part = (int)(part - halo->part),
                          .peer = notices[k].from,
                          .peer_rank = pt_layout_rank_of_part(halo->ctx, layout, notices[k].from),
                          .count = notices[k].count,
                          .at = part->ghosts};
    if (part->receipts++ == 0) part->first_receipt = k;
    part->ghosts += link.count;
    PT_PASS(PT_APPEND(&halo->receipts, link));
  }
  if (halo->sends.count)
    qsort(halo->sends.items, (size_t)halo->sends.count, sizeof(pt_link), compare_sends);
  return pt_halo_equip(halo);
}

pt_status pt_halo_replan(pt_halo *halo, const pt_layout *layout, const pt_halo_offer *offers,
                         pt_status status) {
  halo->sends.count = halo->receipts.count = 0;
  for (int k = 0; k < halo->parts && status == PT_OK; k++)
    status = plan_sends(halo, layout, k, &offers[k]);
  PT_PASS(pt_route_exchange(halo->ctx, &halo->notices, status));
  return pt_agree(halo->ctx, plan_receipts(halo, layout));
}

int64_t pt_halo_ghost_count(const pt_halo *halo, int part) {
  return halo->part[part].ghosts + halo->part[part].kept.count;
}
