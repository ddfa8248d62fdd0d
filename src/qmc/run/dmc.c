/* Diffusion Monte Carlo. A step is one launch. The host then weighs the walkers and says which are
 * copied where, so only tallies leave a device, and now and then a walker that moves house. */
#include "comm/collective.h"
#include "device/real.h"
#include "numeric/bits.h"
#include "qmc/run/resume.h"

enum { MOST_GROWTH = 10, SPARE_WALKERS = 1000, MOST_LEGACY_COPIES = 2 };

typedef struct {
  double weight, energy; /* the latter times the former */
} moment;

typedef struct {
  qmc_walk *walk;
  pt_journal steps;
  int64_t step, most_walkers;
  double trial, reference, cutoff; /* E_T, E_ref and C */
  double diffused, proposed;       /* so far */
  bool branches;                   /* in this step */
  int64_t window;                  /* E_ref is the mean over so many steps */
  pt_list history;                 /* of moment: running totals, one for each step since warm-up */
} diffusion;

static double growth_of(const diffusion *d, double before, double after) {
  const double tau = d->walk->order.tau * (d->proposed > 0 ? d->diffused / d->proposed : 1);
  const double depth = d->reference - fmin(before, after);
  const double damping = fmax(0, fmin(1, 3 - 2 * depth / d->cutoff));
  return pt_real_exp(damping * tau * (d->trial - (before + after) / 2));
}

static int64_t copies_of(const diffusion *d, const qmc_member *member, bool has_moved) {
  const qmc_order *order = &d->walk->order;
  const double most = !d->walk->section->is_legacy ? (double)d->most_walkers + 1
                      : has_moved                  ? MOST_LEGACY_COPIES
                                                   : 1;
  const pt_noise u = qmc_noise(order->key, QMC_FOR_BRANCHING, member->id, order->first_step, 0);
  return (int64_t)(fmin(member->weight, most) + (u.at[0] + 0.5));
}

/* An order without sweeps only measures. */
static pt_status walk_and_weigh(qmc_crowd *crowd, int part, void *argument) {
  (void)part;
  const diffusion *d = argument;
  pt_qmc_crowd_walk(crowd, &d->walk->order);
  const double *tally = pt_qmc_crowd_tallies(crowd);
  int64_t *copies = crowd->copies.items, survivors = 0, offspring = 0;
  for (int64_t w = 0; w < qmc_crowd_size(crowd); w++, tally += QMC_TALLIES) {
    qmc_member *member = (qmc_member *)crowd->members.items + w;
    if (d->walk->order.sweeps) member->weight *= growth_of(d, member->energy, tally[QMC_ENERGY]);
    member->energy = tally[QMC_ENERGY];
    for (int k = 0; k < QMC_TALLIES; k++)
      pt_exact_add(&crowd->sums[k], k < QMC_ACCEPTED ? member->weight * tally[k] : tally[k]);
    pt_exact_add(&crowd->sums[QMC_WEIGHT], member->weight);
    copies[w] = d->branches ? copies_of(d, member, tally[QMC_ACCEPTED] > 0) : 1;
    survivors += copies[w] > 0, offspring += copies[w];
  }
  pt_exact_add(&crowd->sums[QMC_HEADS], (double)qmc_crowd_size(crowd));
  pt_exact_add(&crowd->sums[QMC_SURVIVORS], (double)survivors);
  pt_exact_add(&crowd->sums[QMC_OFFSPRING], (double)offspring);
  return PT_OK;
}

static pt_status branch(qmc_crowd *crowd, int part, void *salt) {
  (void)part;
  return pt_qmc_crowd_branch(crowd, *(const uint64_t *)salt);
}

static pt_status move_walkers(diffusion *d, double sums[QMC_SUMS]) {
  qmc_walk *walk = d->walk;
  pt_qmc_each_crowd(&walk->run->population, "walk", walk_and_weigh, d);
  pt_qmc_population_total(&walk->run->population, sums);
  walk->order.first_step++;
  walk->order.rebuilds = false;
  PT_PASS(pt_qmc_check_sums(walk, sums));
  const bool has_died = sums[QMC_OFFSPRING] == 0 || !(sums[QMC_WEIGHT] > 0);
  if (!has_died && sums[QMC_OFFSPRING] <= (double)d->most_walkers) return PT_OK;
  return PT_FAIL(
      PT_ERR_POPULATION,
      "series %" PRId64 ": the population %s in step %" PRId64
      "; lower the timestep %s; or start from a longer VMC run with a better wave function",
      walk->series->number, has_died ? "died out" : "exploded", d->step,
      has_died ? "and use more walkers" : "or feedback; use nonlocalmoves with pseudopotentials");
}

static double variance_of(const double sums[QMC_SUMS]) {
  const double mean = sums[QMC_ENERGY] / sums[QMC_WEIGHT];
  return sums[QMC_ENERGY_SQUARED] / sums[QMC_WEIGHT] - mean * mean;
}

static void set_cutoff(diffusion *d, const double sums[QMC_SUMS]) {
  const qmc_section *s = d->walk->section;
  d->cutoff = fmin(fmax(s->sigma_bound * variance_of(sums), d->step < s->warmup_steps ? 50 : 10),
                   2.5 / s->tau);
}

/* Keeps twice the window at most. */
static pt_status update_reference(diffusion *d, const double sums[QMC_SUMS]) {
  moment *totals = d->history.items, now = {0};
  if (d->history.count == 0) PT_PASS(PT_APPEND(&d->history, now));
  if (d->history.count > 2 * d->window) {
    const moment *kept = totals + d->history.count - d->window, start = *kept;
    for (int64_t k = 0; k < d->window; k++)
      totals[k] = (moment){kept[k].weight - start.weight, kept[k].energy - start.energy};
    d->history.count = d->window;
  }
  totals = d->history.items, now = totals[d->history.count - 1];
  now.weight += sums[QMC_WEIGHT], now.energy += sums[QMC_ENERGY];
  const moment then = totals[pt_max(0, d->history.count - d->window)];
  d->reference = (now.energy - then.energy) / (now.weight - then.weight);
  return PT_APPEND(&d->history, now);
}

/* Local. */
static pt_status steer(diffusion *d, const double sums[QMC_SUMS]) {
  const qmc_section *s = d->walk->section;
  const double shortfall = pt_real_log((double)s->target / sums[QMC_WEIGHT]);
  const bool is_warming = d->step++ < s->warmup_steps;
  d->diffused += sums[QMC_DIFFUSED], d->proposed += sums[QMC_PROPOSED];
  if (d->step == s->warmup_steps) set_cutoff(d, sums);
  d->reference = sums[QMC_ENERGY] / sums[QMC_WEIGHT];
  const pt_status status = is_warming ? PT_OK : update_reference(d, sums);
  d->trial = d->reference + shortfall * (is_warming ? 1 / s->tau : s->feedback);
  return status;
}

static pt_status take_step(diffusion *d, double sums[QMC_SUMS]) {
  qmc_population *all = &d->walk->run->population;
  uint64_t salt = pt_mix((uint64_t)d->step);
  int64_t sent = 0;
  d->branches = d->walk->section->branches && d->step > 0;
  PT_PASS(move_walkers(d, sums));
  pt_status status = steer(d, sums);
  if (status == PT_OK && d->branches) status = pt_qmc_each_crowd(all, "branch", branch, &salt);
  PT_PASS(pt_qmc_population_balance(all, status, (int64_t)sums[QMC_OFFSPRING], &sent));
  pt_journal_print(&d->steps,
                   "%10" PRId64 "%20.10e%20.10e%20.10e%20.0f%20.10e%20.10e%20.10e%20.10e\n",
                   d->step - 1, sums[QMC_ENERGY] / sums[QMC_WEIGHT], variance_of(sums),
                   sums[QMC_WEIGHT], sums[QMC_HEADS], (double)sent / all->ctx->ranks, d->trial,
                   sums[QMC_DIFFUSED] / sums[QMC_PROPOSED], sums[QMC_SURVIVORS] / sums[QMC_HEADS]);
  return PT_OK;
}

static pt_status run_block(qmc_walk *walk, double sums[QMC_SUMS]) {
  diffusion *d = walk->method;
  while (d->step < qmc_block_end(walk)) {
    double own[QMC_SUMS];
    PT_PASS(take_step(d, own));
    for (int k = 0; k < QMC_SUMS; k++) sums[k] += own[k];
    PT_PASS(pt_qmc_offer_checkpoint(walk, 1));
  }
  return pt_journal_flush(walk->run->ctx, &d->steps);
}

static void carry(void *method, pt_tape *tape) {
  diffusion *d = method;
  void *const fields[] = {&d->step,   &d->trial,    &d->reference,
                          &d->cutoff, &d->diffused, &d->proposed};
  for (size_t k = 0; k < PT_COUNT_OF(fields); k++) pt_carry_words(tape, fields[k], 1);
  pt_carry_list(tape, &d->history, sizeof(moment));
}

static pt_status begin(diffusion *d) {
  qmc_run *run = d->walk->run;
  qmc_order *order = &d->walk->order;
  const char *path = NULL;
  double sums[QMC_SUMS];
  PT_PASS(
      pt_agree(run->ctx, pt_qmc_file_name(run->input, d->walk->series->number, "dmc.dat", &path)));
  if (run->writes_files) PT_PASS(pt_journal_open(run->ctx, &d->steps, path, false));
  pt_journal_print(&d->steps, "#%9s%20s%20s%20s%20s%20s%20s%20s%20s\n", "Index", "LocalEnergy",
                   "Variance", "Weight", "NumOfWalkers", "AvgSentWalkers", "TrialEnergy", "DiffEff",
                   "LivingFraction");
  PT_PASS(pt_qmc_enter_method(d->walk, carry, d));
  if (d->step > 0) return PT_OK; /* it was restarted */
  order->steps = 1, order->sweeps = 0;
  order->measures = order->clears_tally = order->keeps_sign = true;
  PT_PASS(move_walkers(d, sums));
  d->trial = d->reference = sums[QMC_ENERGY] / sums[QMC_WEIGHT];
  set_cutoff(d, sums);
  order->sweeps = 1;
  order->jumps = run->input->system.is_nonlocal ? d->walk->section->jumps : QMC_NO_JUMPS;
  return PT_OK;
}

pt_status pt_qmc_run_dmc(qmc_walk *walk) {
  const qmc_section *s = walk->section;
  diffusion d = {walk,
                 .most_walkers = MOST_GROWTH * pt_max(walk->walkers, s->target) + SPARE_WALKERS,
                 .window = (int64_t)fmax(1, fmin(1 / (s->feedback * s->tau), 1e15))};
  pt_status status = begin(&d);
  if (status == PT_OK) status = pt_qmc_run_blocks(walk, run_block);
  status = pt_journal_finish(walk->run->ctx, &d.steps, status);
  pt_list_free(&d.history);
  return status;
}
