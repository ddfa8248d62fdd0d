/* Variational Monte Carlo. A block is one launch, unless samples are taken or checkpoints kept. */
#include "comm/collective.h"
#include "io/checkpoint.h"
#include "qmc/run/resume.h"

static pt_status launch(qmc_crowd *crowd, int part, void *order) {
  (void)part;
  pt_qmc_crowd_walk(crowd, order);
  return PT_OK;
}

void pt_qmc_take_steps(qmc_walk *walk, int64_t steps) {
  qmc_order *order = &walk->order;
  order->steps = steps;
  pt_qmc_each_crowd(&walk->run->population, "walk", launch, order);
  order->first_step += steps;
  order->rebuilds = order->clears_tally = false;
}

static pt_status walk_to(qmc_walk *walk, int64_t step) {
  while (walk->order.first_step < step) {
    const int64_t steps =
        pt_min(step - walk->order.first_step, pt_checkpoint_patience(walk->run->ctx));
    pt_qmc_take_steps(walk, steps);
    PT_PASS(pt_qmc_offer_checkpoint(walk, steps));
  }
  return PT_OK;
}

pt_status pt_qmc_warm_up(qmc_walk *walk) {
  const qmc_section *s = walk->section;
  if (walk->order.measures) return PT_OK; /* it was restarted past that */
  PT_PASS(walk_to(walk, s->warmup_steps));
  walk->series->moves =
      s->warmup_steps * s->substeps * walk->walkers * walk->run->input->system.electrons;
  walk->order.rebuilds = walk->order.clears_tally = walk->order.measures = true;
  return PT_OK;
}

static pt_status add_tallies(qmc_crowd *crowd, int part, void *unused) {
  (void)part, (void)unused;
  const double *tallies = pt_qmc_crowd_tallies(crowd);
  for (int64_t k = 0; k < qmc_crowd_size(crowd) * QMC_TALLIES; k++)
    pt_exact_add(&crowd->sums[k % QMC_TALLIES], tallies[k]);
  return PT_OK;
}

void pt_qmc_total_block(qmc_walk *walk, double sums[QMC_SUMS]) {
  pt_qmc_each_crowd(&walk->run->population, "sum", add_tallies, NULL);
  pt_qmc_population_total(&walk->run->population, sums);
  sums[QMC_WEIGHT] = sums[QMC_HEADS] = (double)walk->walkers * (double)walk->section->steps;
  walk->order.clears_tally = true;
}

/* Samples are taken from all walkers at once, in rounds that are evenly spaced along the run. */
static pt_status run_block(qmc_walk *walk, double sums[QMC_SUMS]) {
  const qmc_section *s = walk->section;
  int64_t *round = walk->method;
  const int64_t rounds = pt_divide_up(s->samples, walk->walkers),
                end = s->warmup_steps + qmc_block_end(walk);
  for (; *round < rounds; ++*round) {
    const int64_t due = s->warmup_steps + pt_share_start(s->blocks * s->steps, *round + 1, rounds);
    if (due > end) break;
    PT_PASS(walk_to(walk, due));
    PT_PASS(pt_agree(walk->run->ctx,
                     pt_qmc_population_sample(&walk->run->population, *round * walk->walkers,
                                              s->samples, &walk->samples)));
  }
  PT_PASS(walk_to(walk, end));
  pt_qmc_total_block(walk, sums);
  return pt_qmc_check_sums(walk, sums);
}

static void carry(void *rounds, pt_tape *tape) { pt_carry_words(tape, rounds, 1); }

pt_status pt_qmc_run_vmc(qmc_walk *walk) {
  int64_t rounds = 0;
  PT_PASS(pt_qmc_enter_method(walk, carry, &rounds));
  PT_PASS(pt_qmc_warm_up(walk));
  return pt_qmc_run_blocks(walk, run_block);
}
