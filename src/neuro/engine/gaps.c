/* Gap junctions. Each end offers its voltage at a port, and reads that of the other end's port. */
#include <stdlib.h>

#include "comm/collective.h"
#include "comm/directory.h"
#include "neuro/engine/network.h"

typedef struct {
  pt_network *network;
  pt_layout ports;
  int64_t *counts;   /* of each part's ends */
  int64_t *partners; /* the port of each of this rank's ends' other end */
  pt_ghosts *ghosts;
  pt_arena scratch;
} wiring;

static pt_status count_ends(wiring *w) {
  const pt_network *network = w->network;
  PT_PASS(PT_TAKE(&w->scratch, w->counts, network->parts));
  PT_PASS(PT_TAKE(&w->scratch, w->ghosts, network->parts));
  for (int p = 0; p < network->parts; p++)
    for (int64_t k = 0; k < network->part[p].blocks.count; k++)
      w->counts[p] += pt_block_of(&network->part[p], k)->gap_ends.count;
  return PT_OK;
}

static pt_status find_partners(wiring *w) {
  pt_context *ctx = w->network->model->ctx;
  pt_directory directory = PT_DIRECTORY(sizeof(int64_t));
  int64_t port = w->ports.begin;
  for (const pt_part *part = w->network->part; part < w->network->part + w->network->parts; part++)
    for (int64_t b = 0; b < part->blocks.count; b++) {
      const pt_list *ends = &pt_block_of(part, b)->gap_ends;
      for (int64_t k = 0; k < ends->count; k++, port++) {
        const int64_t key = ((const pt_gap_end *)ends->items)[k].key;
        pt_directory_publish(ctx, &directory, key, &port);
        pt_directory_ask(ctx, &directory, key ^ 1, port - w->ports.begin);
      }
    }
  const pt_status status = PT_TAKE(&w->scratch, w->partners, pt_layout_count(&w->ports));
  return pt_directory_answer(ctx, &directory, w->partners, status);
}

static pt_status wire_part(wiring *w, int p) {
  pt_status status = PT_OK;
  pt_part *part = &w->network->part[p];
  pt_ghosts *ghosts = &w->ghosts[p];
  const int64_t first = w->ports.start[w->ports.first_local + p], count = w->counts[p];
  const int64_t *partners = w->partners + (first - w->ports.begin);
  PT_PASS(PT_TAKE(&w->scratch, ghosts->ids, count));
  for (int64_t k = 0; k < count; k++)
    if (partners[k] < first || partners[k] >= first + count)
      ghosts->ids[ghosts->count++] = partners[k];
  qsort(ghosts->ids, (size_t)ghosts->count, sizeof *ghosts->ids, pt_compare_int64);
  const int64_t lower = pt_count_below(ghosts->ids, ghosts->count, first);
  PT_PASS(pt_buffer_create(&part->ports, &part->place, count + ghosts->count, sizeof(double)));
  w->network->own_ports[p] = (double *)part->ports.data + lower;

  pt_list offers = {0}, readings = {0};
  for (int64_t b = 0, port = 0; b < part->blocks.count; b++) {
    pt_block *block = pt_block_of(part, b);
    for (int64_t k = 0; k < block->gap_ends.count; k++, port++) {
      const pt_gap_end *end = (const pt_gap_end *)block->gap_ends.items + k;
      const int64_t ghosts_before = pt_count_below(ghosts->ids, ghosts->count, partners[port]);
      const pt_copy offer = {lower + port, end->voltage};
      const pt_copy reading = {end->partner,
                               ghosts_before + pt_max(0, pt_min(count, partners[port] - first))};
      PT_TRY(PT_APPEND(&offers, offer));
      PT_TRY(PT_APPEND(&readings, reading));
    }
    PT_TRY(pt_pattern_create(&block->to_ports, &part->place, &offers, sizeof(pt_copy)));
    PT_TRY(pt_pattern_create(&block->from_ports, &part->place, &readings, sizeof(pt_copy)));
  }
done:
  pt_list_free(&offers);
  pt_list_free(&readings);
  return status;
}

pt_status pt_gaps_connect(pt_network *network) {
  pt_status status = PT_OK;
  pt_context *ctx = network->model->ctx;
  wiring w = {network};
  PT_TRY(pt_agree(ctx, count_ends(&w)));
  PT_TRY(pt_layout_from_part_counts(ctx, w.counts, network->parts, &w.ports));
  if (w.ports.total == 0) goto done;
  PT_TRY(find_partners(&w));
  status = PT_NEW(network->own_ports, network->parts);
  for (int p = 0; p < network->parts && status == PT_OK; p++) status = wire_part(&w, p);
  PT_TRY(pt_agree(ctx, status));
  status = pt_halo_create_for_ghosts(ctx, &w.ports, w.ghosts, &network->halo);
done:
  pt_layout_clear(&w.ports);
  pt_arena_free(&w.scratch);
  return status;
}

typedef struct {
  const pt_network *network;
  int step;
} stepping;

static pt_status offer_voltages(void *argument, int p) {
  const pt_part *part = &((const stepping *)argument)->network->part[p];
  for (int64_t b = 0; b < part->blocks.count; b++) {
    const pt_block *block = pt_block_of(part, b);
    pt_copy_values(&block->to_ports, part->ports.data, block->pool.data);
  }
  return PT_OK;
}

static pt_status take_step(void *argument, int p) {
  const stepping *s = argument;
  const pt_part *part = &s->network->part[p];
  for (int64_t b = 0; b < part->blocks.count; b++) {
    pt_block *block = pt_block_of(part, b);
    pt_copy_values(&block->from_ports, block->pool.data, part->ports.data);
    pt_block_step(block, &s->network->epoch, s->step);
  }
  return PT_OK;
}

void pt_gaps_run_epoch(pt_network *network) {
  for (stepping s = {network}; s.step < network->epoch.steps; s.step++)
    pt_halo_run(network->halo, network->own_ports,
                &(pt_halo_tasks){.before = {offer_voltages, &s},
                                 .after = {take_step, &s, &network->stepping}});
}
