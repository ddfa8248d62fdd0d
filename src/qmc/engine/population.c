#include "qmc/engine/population.h"

#include <string.h>

#include "comm/collective.h"
#include "comm/layout.h"
#include "comm/task.h"
#include "numeric/bits.h"

enum { BEARABLE_EXCESS = 32 }; /* a part may exceed its share by one in so many */

static pt_status create_crowds(qmc_population *all) {
  static const qmc_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_qmc_kernels);
  PT_PASS(PT_NEW(all->crowds, pt_part_count(all->ctx)));
  all->parts = pt_part_count(all->ctx);
  for (int part = 0; part < all->parts; part++) {
    const pt_place place = pt_place_of(all->ctx, part);
    all->crowds[part] =
        (qmc_crowd){place, pt_is_device(&place) ? &pt_qmc_kernels_device : ON_HOST[all->ctx->unit]};
  }
  return pt_sums_create_on_host(all->ctx, QMC_SUMS, &all->sums);
}

pt_status pt_qmc_population_prepare(qmc_population *all) {
  pt_status status = all->crowds ? PT_OK : create_crowds(all);
  for (int part = 0; part < all->parts && status == PT_OK; part++)
    status = pt_qmc_system_copy(all->system, &all->crowds[part].place, &all->crowds[part].system);
  return pt_agree(all->ctx, status == PT_OK ? pt_traffic_status(&all->ctx->traffic) : status);
}

void pt_qmc_population_destroy(qmc_population *all) {
  for (int part = 0; part < all->parts; part++) pt_qmc_crowd_destroy(&all->crowds[part]);
  pt_free(all->crowds);
  pt_sums_destroy(all->sums);
}

typedef struct {
  qmc_crowd *crowds;
  qmc_job *job;
  void *argument;
} assignment;

static pt_status run_job(void *argument, int part) {
  const assignment *given = argument;
  return given->job(&given->crowds[part], part, given->argument);
}

pt_status pt_qmc_each_crowd(qmc_population *all, const char *timer, qmc_job *job, void *argument) {
  return pt_run_parts(all->ctx, all->parts,
                      &(pt_task){run_job, &(assignment){all->crowds, job, argument},
                                 pt_timer_named(&all->ctx->timers, timer)});
}

void pt_qmc_population_total(qmc_population *all, double totals[QMC_SUMS]) {
  pt_exact *own = pt_sums_of(all->sums, 0);
  for (qmc_crowd *crowd = all->crowds; crowd < all->crowds + all->parts; crowd++) {
    for (int k = 0; k < QMC_SUMS; k++)
      for (int word = 0; word < PT_EXACT_WORDS; word++)
        own[k].words[word] += crowd->sums[k].words[word];
    memset(crowd->sums, 0, sizeof crowd->sums);
  }
  pt_sums_finish(all->sums, QMC_SUMS, totals);
}

/* Parcels on their way to the parts of a layout. */
typedef struct {
  int64_t numbers;
  pt_route route;
  pt_layout layout;
} shipment;

static void ship(const pt_context *ctx, shipment *s, qmc_parcel *parcel, int part) {
  parcel->part = part;
  pt_route_add(&s->route, pt_layout_rank_of_part(ctx, &s->layout, part), parcel);
}

static pt_status admit(qmc_crowd *crowd, int part, void *argument) {
  const shipment *s = argument;
  return pt_qmc_crowd_admit(crowd, &s->route.received, s->numbers, s->layout.first_local + part);
}

/* First agrees on `status`. Destroys the shipment. */
static pt_status deliver(qmc_population *all, shipment *s, pt_status status) {
  status = pt_route_exchange(all->ctx, &s->route, status);
  if (status == PT_OK) status = pt_agree(all->ctx, pt_qmc_each_crowd(all, "migrate", admit, s));
  pt_route_clear(&s->route);
  pt_layout_clear(&s->layout);
  return status;
}

pt_status pt_qmc_population_deal(qmc_population *all, const qmc_ensemble *ensemble, int64_t count,
                                 bool keeps_weights) {
  shipment s = {ensemble->numbers, {qmc_parcel_size(ensemble->numbers)}};
  const pt_status status = pt_layout_even(all->ctx, count, all->parts, 1, &s.layout);
  for (int64_t k = 0; k < ensemble->parcels.count && status == PT_OK; k++) {
    qmc_parcel *parcel = qmc_ensemble_at(ensemble, k);
    if (!keeps_weights) parcel->member.weight = 1;
    for (int64_t id = ensemble->first + k; id < count; id += ensemble->total) {
      parcel->member.id = (uint64_t)id;
      ship(all->ctx, &s, parcel, pt_layout_part_of(&s.layout, id));
    }
  }
  return deliver(all, &s, status);
}

void pt_qmc_post_sample(const pt_context *ctx, pt_route *route, const qmc_parcel *parcel) {
  pt_route_add(route, (int)((parcel->member.id >> 32) * (uint64_t)ctx->ranks >> 32), parcel);
}

pt_status pt_qmc_population_sample(qmc_population *all, int64_t offset, int64_t end,
                                   pt_route *route) {
  const int64_t numbers = 3L * all->system->electrons;
  route->record_size = qmc_parcel_size(numbers);
  for (qmc_crowd *crowd = all->crowds; crowd < all->crowds + all->parts; crowd++) {
    void *parcels = NULL;
    PT_PASS(pt_qmc_crowd_pack(crowd, 0, numbers, &parcels));
    for (int64_t k = 0; k < qmc_crowd_size(crowd); k++) {
      qmc_parcel *parcel = qmc_parcel_at(parcels, numbers, k);
      const uint64_t id = parcel->member.id + (uint64_t)offset;
      if (end > 0 && id >= (uint64_t)end) continue;
      parcel->member.id = pt_mix(id);
      parcel->part = 0;
      pt_qmc_post_sample(all->ctx, route, parcel);
    }
  }
  return route->status;
}

static int compare_ids(const void *a, const void *b) {
  return PT_COMPARE(((const qmc_member *)a)->id, ((const qmc_member *)b)->id);
}

pt_status pt_qmc_ensemble_collect(pt_context *ctx, pt_route *route, pt_status status,
                                  qmc_ensemble *ensemble) {
  PT_PASS(pt_route_exchange(ctx, route, status));
  pt_list_free(&ensemble->parcels);
  ensemble->parcels = route->received;
  route->received = (pt_list){0};
  pt_list_sort(&ensemble->parcels, route->record_size, compare_ids);
  ensemble->first = pt_total_before(ctx, ensemble->parcels.count);
  ensemble->total = pt_total(ctx, ensemble->parcels.count);
  return PT_OK;
}

static int64_t excess_of(const pt_layout *now, int part) {
  return now->start[part + 1] - now->start[part] -
         (pt_share_start(now->total, part + 1, now->parts) -
          pt_share_start(now->total, part, now->parts));
}

/* The k-th walker too many goes to the k-th empty place. */
static pt_status ship_excess(qmc_population *all, shipment *s, int64_t *sent) {
  const pt_layout *now = &s->layout;
  int64_t room = 0;
  for (int part = 0, taker = -1; part < now->parts; part++) {
    const int64_t excess = pt_max(0, excess_of(now, part));
    const int local = part - now->first_local;
    void *parcels = NULL;
    if (local >= 0 && local < all->parts) {
      qmc_crowd *crowd = &all->crowds[local];
      PT_PASS(pt_qmc_crowd_pack(crowd, qmc_crowd_size(crowd) - excess, s->numbers, &parcels));
      crowd->members.count -= excess;
    }
    for (int64_t k = 0; k < excess; k++, room--) {
      while (room <= 0) room = -excess_of(now, ++taker);
      if (parcels) ship(all->ctx, s, qmc_parcel_at(parcels, s->numbers, k), taker);
    }
    *sent += excess;
  }
  return PT_OK;
}

pt_status pt_qmc_population_balance(qmc_population *all, pt_status status, int64_t total,
                                    int64_t *sent) {
  pt_context *ctx = all->ctx;
  enum { HAS_FAILED, LARGEST, PARTS };
  int64_t worst[] = {status != PT_OK, 0, all->parts}, *counts = NULL;
  for (int part = 0; part < all->parts; part++)
    worst[LARGEST] = pt_max(worst[LARGEST], qmc_crowd_size(&all->crowds[part]));
  pt_maxima(ctx, worst, PT_COUNT_OF(worst));
  *sent = 0;
  if (worst[HAS_FAILED]) return pt_agree(ctx, status);
  const int64_t share = pt_divide_up(total, worst[PARTS] * ctx->ranks);
  if (worst[LARGEST] <= share + pt_max(1, share / BEARABLE_EXCESS)) return PT_OK;

  status = pt_agree(ctx, PT_NEW(counts, all->parts));
  if (status != PT_OK) return pt_free(counts), status;
  for (int part = 0; part < all->parts; part++) counts[part] = qmc_crowd_size(&all->crowds[part]);
  shipment s = {all->crowds->plan.state_size, {qmc_parcel_size(all->crowds->plan.state_size)}};
  status = pt_layout_from_part_counts(ctx, counts, all->parts, &s.layout);
  pt_free(counts);
  return deliver(all, &s, status == PT_OK ? ship_excess(all, &s, sent) : status);
}
