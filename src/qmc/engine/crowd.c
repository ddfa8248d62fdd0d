#include "qmc/engine/crowd.h"

#include <string.h>

#include "numeric/bits.h"

enum { HEADER = sizeof(qmc_parcel) / sizeof(double) };

/* Records of `size` numbers, in tiles of `tile`. */
typedef struct {
  double *numbers;
  int64_t size, tile;
} shelf;

typedef struct {
  int64_t from, to;
} pair;

static inline double *record_of(shelf s, int64_t k) {
  return s.numbers + (k - k % s.tile) * s.size + k % s.tile;
}

static shelf states_of(const qmc_crowd *crowd) {
  return (shelf){crowd->states.data, crowd->plan.state_size, crowd->kernels->tile};
}

static shelf parcels_of(const qmc_crowd *crowd, int64_t numbers) {
  return (shelf){(double *)crowd->parcels.data + HEADER, HEADER + numbers, 1};
}

/* Along the first `count` of the crowd's pairs. */
static void copy_records(const qmc_crowd *crowd, int64_t count, shelf from, shelf to, int numbers) {
  const pair *pairs = crowd->pairs.data;
  if (count == 0) return;
  pt_upload(&crowd->place, crowd->pairs.data, crowd->pairs.host, (size_t)count * sizeof(pair));
  PT_TEAMS(&crowd->place.exec, k, count, {
    const double *source = record_of(from, pairs[k].from);
    double *target = record_of(to, pairs[k].to);
    PT_TEAM_FOR(n, numbers, target[n * to.tile] = source[n * from.tile];);
  });
}

static pt_status reserve_pairs(qmc_crowd *crowd, int64_t count) {
  return pt_buffer_reserve_staged(&crowd->pairs, &crowd->place, count, sizeof(pair));
}

/* For `count` parcels, paired with the walkers from `first` on. */
static pt_status reserve_parcels(qmc_crowd *crowd, int64_t count, int64_t numbers, pair first) {
  PT_PASS(reserve_pairs(crowd, count));
  for (int64_t k = 0; k < count; k++)
    ((pair *)crowd->pairs.host)[k] = (pair){first.from + k, first.to + k};
  return pt_buffer_reserve_staged(&crowd->parcels, &crowd->place, count, qmc_parcel_size(numbers));
}

static int64_t whole_tiles(const qmc_crowd *crowd, int64_t count) {
  return pt_divide_up(count, crowd->kernels->tile) * crowd->kernels->tile;
}

/* Keeps the states and the members. */
static pt_status make_room(qmc_crowd *crowd, int64_t count) {
  const pt_place *place = &crowd->place;
  const size_t word = sizeof(double), size = (size_t)crowd->plan.state_size * word;
  const int64_t lanes = whole_tiles(crowd, count);
  if ((size_t)lanes * size > crowd->states.bytes) {
    pt_buffer larger = {0};
    PT_PASS(pt_buffer_create(&larger, place, whole_tiles(crowd, count + qmc_crowd_size(crowd) / 8),
                             size));
    pt_copy_words(place, larger.data, crowd->states.data, (int64_t)(crowd->states.bytes / word));
    pt_buffer_destroy(&crowd->states);
    crowd->states = larger;
  }
  PT_PASS(pt_buffer_reserve(&crowd->scratch, place,
                            pt_is_device(place) ? lanes : crowd->kernels->tile,
                            (size_t)crowd->plan.scratch_size * word));
  PT_PASS(pt_buffer_reserve(&crowd->derivatives, place, lanes * crowd->derivative_count, word));
  PT_PASS(pt_buffer_reserve_staged(&crowd->ids, place, lanes, word));
  PT_PASS(pt_buffer_reserve_staged(&crowd->tallies, place, lanes, QMC_TALLIES * word));
  PT_PASS(pt_list_reserve(&crowd->copies, lanes, sizeof(int64_t)));
  return pt_list_reserve(&crowd->members, lanes, sizeof(qmc_member));
}

static void set_size(qmc_crowd *crowd, int64_t count) {
  const qmc_member *members = crowd->members.items;
  uint64_t *ids = crowd->ids.host;
  crowd->members.count = count;
  for (int64_t k = 0; k < count; k++) ids[k] = members[k].id;
  pt_upload(&crowd->place, crowd->ids.data, ids, (size_t)count * sizeof *ids);
}

void pt_qmc_crowd_reset(qmc_crowd *crowd, qmc_plan plan, int64_t derivative_count) {
  pt_buffer *all[] = {&crowd->states,      &crowd->scratch, &crowd->ids,  &crowd->tallies,
                      &crowd->derivatives, &crowd->parcels, &crowd->pairs};
  for (size_t k = 0; k < PT_COUNT_OF(all); k++) pt_buffer_destroy(all[k]);
  pt_list_free(&crowd->members);
  pt_list_free(&crowd->copies);
  crowd->plan = plan, crowd->derivative_count = derivative_count;
}

void pt_qmc_crowd_destroy(qmc_crowd *crowd) {
  pt_qmc_crowd_reset(crowd, (qmc_plan){0}, 0);
  pt_qmc_system_copy_destroy(&crowd->system);
}

pt_status pt_qmc_crowd_admit(qmc_crowd *crowd, const pt_list *parcels, int64_t numbers,
                             int64_t part) {
  const int64_t first = qmc_crowd_size(crowd);
  const size_t size = qmc_parcel_size(numbers);
  int64_t count = 0;
  for (int64_t k = 0; k < parcels->count; k++)
    count += qmc_parcel_at(parcels->items, numbers, k)->part == part;
  if (count == 0) return PT_OK;
  PT_PASS(make_room(crowd, first + count));
  PT_PASS(reserve_parcels(crowd, count, numbers, (pair){0, first}));
  for (int64_t k = 0, taken = 0; taken < count; k++) {
    const qmc_parcel *parcel = qmc_parcel_at(parcels->items, numbers, k);
    if (parcel->part != part) continue;
    ((qmc_member *)crowd->members.items)[first + taken] = parcel->member;
    memcpy(qmc_parcel_at(crowd->parcels.host, numbers, taken++), parcel, size);
  }
  pt_upload(&crowd->place, crowd->parcels.data, crowd->parcels.host, (size_t)count * size);
  copy_records(crowd, count, parcels_of(crowd, numbers), states_of(crowd), (int)numbers);
  set_size(crowd, first + count);
  return PT_OK;
}

pt_status pt_qmc_crowd_pack(qmc_crowd *crowd, int64_t first, int64_t numbers, void **parcels) {
  const int64_t count = qmc_crowd_size(crowd) - first;
  if (count <= 0) return PT_OK;
  PT_PASS(reserve_parcels(crowd, count, numbers, (pair){first, 0}));
  copy_records(crowd, count, states_of(crowd), parcels_of(crowd, numbers), (int)numbers);
  *parcels = crowd->parcels.host;
  pt_download(&crowd->place, *parcels, crowd->parcels.data,
              (size_t)count * qmc_parcel_size(numbers));
  for (int64_t k = 0; k < count; k++)
    qmc_parcel_at(*parcels, numbers, k)->member = ((qmc_member *)crowd->members.items)[first + k];
  return pt_traffic_status(crowd->place.traffic);
}

/* A walker stays in its place if it can. Others, and copies, fill the places of the dead. */
pt_status pt_qmc_crowd_branch(qmc_crowd *crowd, uint64_t salt) {
  const int64_t before = qmc_crowd_size(crowd);
  int64_t after = 0, moved = 0, hole = 0;
  if (before == 0) return PT_OK;
  for (int64_t k = 0; k < before; k++) after += ((const int64_t *)crowd->copies.items)[k];
  PT_PASS(make_room(crowd, after));
  PT_PASS(reserve_pairs(crowd, after));
  const int64_t *copies = crowd->copies.items;
  qmc_member *members = crowd->members.items;
  for (int64_t k = 0; k < before; k++) {
    members[k].weight = 1;
    for (int64_t copy = k < after; copy < copies[k]; copy++, hole++) {
      while (hole < before && copies[hole]) hole++;
      ((pair *)crowd->pairs.host)[moved++] = (pair){k, hole};
      members[hole] = members[k];
      if (copy) members[hole].id = pt_mix(pt_mix(members[k].id ^ salt) + (uint64_t)copy);
    }
  }
  copy_records(crowd, moved, states_of(crowd), states_of(crowd), (int)crowd->plan.state_size);
  if (moved || after != before) set_size(crowd, after);
  return PT_OK;
}

void pt_qmc_crowd_walk(const qmc_crowd *crowd, const qmc_order *order) {
  crowd->kernels->walk(&crowd->place.exec,
                       (qmc_walkers){crowd->system.system, crowd->plan, qmc_crowd_size(crowd),
                                     crowd->states.data, crowd->scratch.data, crowd->ids.data,
                                     crowd->tallies.data, crowd->derivatives.data},
                       *order);
}

const double *pt_qmc_crowd_tallies(const qmc_crowd *crowd) {
  pt_download(&crowd->place, crowd->tallies.host, crowd->tallies.data,
              (size_t)qmc_crowd_size(crowd) * QMC_TALLIES * sizeof(double));
  return crowd->tallies.host;
}

void pt_qmc_crowd_set_tallies(const qmc_crowd *crowd, const double *tallies) {
  pt_upload(&crowd->place, crowd->tallies.data, tallies,
            (size_t)qmc_crowd_size(crowd) * QMC_TALLIES * sizeof *tallies);
}
