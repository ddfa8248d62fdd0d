#include "qmc/run/resume.h"

#include <string.h>

#include "comm/collective.h"
#include "io/checkpoint.h"
#include "qmc/run/estimate.h"

enum { WORD = sizeof(uint64_t) };

void pt_qmc_carry_counts(qmc_run *run, pt_tape *tape) {
  PT_CARRY_NARROW(tape, run->first_ranks);
  PT_CARRY(tape, run->input->stored_walkers);
}

static void carry_series(pt_qmc_series *s, pt_tape *tape) {
  void *const fields[] = {&s->energy,           &s->error,      &s->variance, &s->acceptance,
                          &s->walkers,          &s->seconds,    &s->moves,    &s->blocks,
                          &s->discarded_blocks, &s->is_reliable};
  for (size_t k = 0; k < PT_COUNT_OF(fields); k++) pt_carry_words(tape, fields[k], 1);
}

void pt_qmc_carry_run(qmc_run *run, pt_tape *tape) {
  const qmc_input *input = run->input;
  qmc_section *sections = input->sections.items;
  pt_carry_same(tape, run->input_hash);
  PT_CARRY(tape, run->seed);
  PT_CARRY(tape, run->finished);
  for (int64_t k = 0; k < input->sections.count; k++) {
    PT_CARRY(tape, sections[k].shift_s);
    if (k < run->finished) carry_series(&run->series[k], tape);
  }
  for (int32_t k = 0; k < input->system.term_count; k++)
    pt_carry_words(tape, input->system.terms[k].parameters, input->system.terms[k].parameter_count);
}

static void carry_order(qmc_order *order, pt_tape *tape) {
  PT_CARRY(tape, order->first_step);
  PT_CARRY(tape, order->steps);
  PT_CARRY_NARROW(tape, order->sweeps);
  PT_CARRY_NARROW(tape, order->jumps);
  bool *const flags[] = {&order->rebuilds, &order->clears_tally, &order->keeps_sign,
                         &order->measures, &order->differentiates};
  for (size_t k = 0; k < PT_COUNT_OF(flags); k++) PT_CARRY_NARROW(tape, *flags[k]);
}

static void carry_walk(qmc_walk *walk, pt_tape *tape) {
  const double now = pt_now();
  double seconds = now - walk->started;
  PT_CARRY(tape, seconds);
  walk->started = now - seconds;
  PT_CARRY(tape, walk->walkers);
  PT_CARRY(tape, walk->series->moves);
  carry_order(&walk->order, tape);
  PT_CARRY(tape, walk->block_sums);
  pt_carry_list(tape, &walk->record.blocks, sizeof(qmc_block));
  PT_CARRY(tape, walk->record.accepted);
  PT_CARRY(tape, walk->record.heads);
  PT_CARRY(tape, walk->samples.record_size);
}

/* DMC's last for one step only. */
static bool keeps_tallies(const qmc_walk *walk) { return walk->section->method != QMC_DMC; }

static pt_status save_walkers(const qmc_walk *walk, pt_snapshot *shot) {
  const qmc_population *all = &walk->run->population;
  const int64_t numbers = all->crowds->plan.state_size;
  int64_t count = 0;
  void *walkers = NULL, *tallies = NULL;
  for (int part = 0; part < all->parts; part++) count += qmc_crowd_size(&all->crowds[part]);
  PT_PASS(pt_snapshot_add(shot, "walkers", false, count, (int64_t)qmc_parcel_size(numbers) / WORD,
                          &walkers));
  if (keeps_tallies(walk))
    PT_PASS(pt_snapshot_add(shot, "tallies", true, count, QMC_TALLIES, &tallies));
  int64_t done = 0;
  for (qmc_crowd *crowd = all->crowds; crowd < all->crowds + all->parts; crowd++) {
    const size_t size = (size_t)qmc_crowd_size(crowd);
    void *parcels = NULL;
    if (size == 0) continue;
    PT_PASS(pt_qmc_crowd_pack(crowd, 0, numbers, &parcels));
    memcpy(qmc_parcel_at(walkers, numbers, done), parcels, size * qmc_parcel_size(numbers));
    if (tallies)
      memcpy((double *)tallies + done * QMC_TALLIES, pt_qmc_crowd_tallies(crowd),
             size * QMC_TALLIES * WORD);
    done += (int64_t)size;
  }
  for (int64_t k = 0; k < count; k++) qmc_parcel_at(walkers, numbers, k)->part = 0;
  return PT_OK;
}

static pt_status save(void *argument, pt_snapshot *shot) {
  qmc_walk *walk = argument;
  pt_qmc_carry_counts(walk->run, &shot->tape);
  pt_qmc_carry_run(walk->run, &shot->tape);
  carry_walk(walk, &shot->tape);
  walk->carry_method(walk->method, &shot->tape);
  PT_PASS(save_walkers(walk, shot));
  const pt_route *samples = &walk->samples;
  return samples->record_size
             ? pt_snapshot_add_copy(shot, "samples", &samples->records, samples->record_size)
             : PT_OK;
}

pt_status pt_qmc_offer_checkpoint(qmc_walk *walk, int64_t steps) {
  pt_context *ctx = walk->run->ctx;
  return pt_checkpoint_is_due(ctx, steps) ? pt_checkpoint_save(ctx, "qmc", save, walk) : PT_OK;
}

/* No result depends on where a walker is, so each rank keeps those that it has read. */
static pt_status restore_walkers(const qmc_walk *walk, pt_snapshot *shot) {
  const qmc_population *all = &walk->run->population;
  const int64_t numbers = all->crowds->plan.state_size;
  const pt_rows_saved *walkers = NULL, *tallies = NULL;
  PT_PASS(pt_snapshot_need(shot, "walkers", (int64_t)qmc_parcel_size(numbers) / WORD, &walkers));
  if (keeps_tallies(walk)) PT_PASS(pt_snapshot_need(shot, "tallies", QMC_TALLIES, &tallies));
  for (int part = 0; part < all->parts; part++) {
    qmc_crowd *crowd = &all->crowds[part];
    const int64_t first = pt_share_start(walkers->count, part, all->parts);
    const pt_list own = {qmc_parcel_at(walkers->words, numbers, first),
                         pt_share_start(walkers->count, part + 1, all->parts) - first};
    PT_PASS(pt_qmc_crowd_admit(crowd, &own, numbers, 0));
    if (tallies && own.count)
      pt_qmc_crowd_set_tallies(crowd, (const double *)tallies->words + first * QMC_TALLIES);
  }
  return PT_OK;
}

static pt_status restore_samples(qmc_walk *walk, pt_snapshot *shot) {
  const int64_t numbers = walk->run->ensemble.numbers;
  const pt_rows_saved *samples = NULL;
  if (!walk->samples.record_size) return PT_OK;
  PT_PASS(pt_snapshot_need(shot, "samples", (int64_t)qmc_parcel_size(numbers) / WORD, &samples));
  for (int64_t k = 0; k < samples->count; k++)
    pt_qmc_post_sample(walk->run->ctx, &walk->samples, qmc_parcel_at(samples->words, numbers, k));
  return walk->samples.status;
}

pt_status pt_qmc_restore_walk(qmc_walk *walk) {
  pt_context *ctx = walk->run->ctx;
  pt_snapshot *shot = pt_restart_of(ctx);
  carry_walk(walk, &shot->tape);
  const pt_status status = restore_walkers(walk, shot);
  return pt_restart_check(ctx, status == PT_OK ? restore_samples(walk, shot) : status);
}

pt_status pt_qmc_enter_method(qmc_walk *walk, qmc_method_carrier *carry, void *method) {
  pt_context *ctx = walk->run->ctx;
  pt_snapshot *shot = pt_restart_of(ctx);
  walk->carry_method = carry, walk->method = method;
  if (shot) carry(method, &shot->tape);
  if (shot) PT_PASS(pt_restart_end(ctx, PT_OK));
  pt_checkpoint_begin_steps(ctx);
  return PT_OK;
}
