/* <qmc> and <loop>. Counts of walkers and steps are settled here, so that none fails later. */
#include <string.h>

#include "base/integers.h"
#include "qmc/formats/reader.h"
#include "qmc/model/ensemble.h"

enum { MOST_SECTIONS = 100000, USUAL_WALKERS = 8 };
static const int64_t MOST_WALKERS = 1 << 30, MOST_STEPS = 1L << (62 - QMC_DRAW_BITS);

static const char PARAMETERS[] =
    "total_walkers walkers_per_rank walkers blocks steps substeps sub_steps samples "
    "samplesperthread stepsbetweensamples steps_between_samples warmupsteps warmup_steps timestep "
    "tau time_step usedrift use_drift blocks_between_recompute max_seconds maxcpusecs "
    "targetwalkers target_walkers nonlocalmoves nonlocalmove feedback reconfiguration "
    "MaxAge sigmaBound branching_cutoff_scheme debug_disable_branching MinMethod shift_i shift_s "
    "minwalkers "
    /* These only tune QMCPACK. */
    "crowds reserve usebuffer nonlocalpp use_nonlocalpp_deriv stabilizerscale beta maxweight "
    "gevmethod sr_tau max_param_change max_relative_cost_change minimumtargetwalkers debug_checks "
    "crowd_serialize_walkers bigchange exp0 alloweddifference stepsize nstabilizers "
    "line_search max_relative_change chase_lowest chase_closest block_lm nblocks nolds nkept "
    "opt_num_crowds max_its cgsteps eigcg stabilizermethod estimator_period";

/* 0 if it is absent. */
static int64_t count_of(pt_markup *m, const pt_tree *qmc, const char *names) {
  return pt_markup_count(m, pt_parameter(qmc, names), 0, MOST_WALKERS, 0);
}

static void read_moves(const qmc_reader *r, const pt_tree *qmc, qmc_section *s) {
  pt_markup *m = r->markup;
  const bool is_dmc = s->method == QMC_DMC;
  const pt_tree *tau = pt_parameter(qmc, "timestep tau time_step");
  s->tau = is_dmc ? pt_markup_positive(m, tau, 0.1) : pt_markup_not_negative(m, tau, 0.1);
  s->drifts = pt_markup_flag(m, pt_parameter(qmc, "usedrift use_drift"), true) || is_dmc;
  s->substeps =
      (int32_t)pt_markup_count(m, pt_parameter(qmc, "substeps sub_steps"), 1, QMC_MOST_SWEEPS, 1);
  s->blocks = pt_markup_count(m, pt_parameter(qmc, "blocks"), 1, MOST_WALKERS, 1);
  s->steps = count_of(m, qmc, "steps");
  s->warmup_steps = pt_markup_count(m, pt_parameter(qmc, "warmupsteps warmup_steps"), 0,
                                    MOST_WALKERS, is_dmc ? 200 : 0);
  s->rebuild_period =
      pt_markup_count(m, pt_parameter(qmc, "blocks_between_recompute"), 0, INT32_MAX, 10);
  s->checkpoint_period = pt_markup_count(m, pt_attribute(qmc, "checkpoint"), -1, INT32_MAX, -1);
  s->max_seconds =
      pt_markup_positive(m, pt_parameter(qmc, "max_seconds maxcpusecs"), r->max_seconds);
}

static void read_diffusion(pt_markup *m, const pt_tree *qmc, qmc_section *s) {
  static const qmc_jumps JUMPS[] = {QMC_NO_JUMPS, QMC_JUMPS_V0, QMC_JUMPS_V0, QMC_JUMPS_V1,
                                    QMC_JUMPS_V3};
  s->target = count_of(m, qmc, "targetwalkers target_walkers");
  s->jumps = JUMPS[pt_markup_choice(m, pt_parameter(qmc, "nonlocalmoves nonlocalmove"),
                                    "no yes v0 v1 v3", 0)];
  s->feedback = pt_markup_positive(m, pt_parameter(qmc, "feedback"), 1);
  s->sigma_bound = pt_markup_positive(m, pt_parameter(qmc, "sigmaBound"), 10);
  pt_markup_choice(m, pt_parameter(qmc, "branching_cutoff_scheme"), "classic", 0);
  const pt_tree *age = pt_parameter(qmc, "MaxAge");
  if (age)
    pt_markup_warn(m, age, "MaxAge is left out: a walker that sticks is treated like any other");
  s->branches = !pt_markup_flag(m, pt_parameter(qmc, "debug_disable_branching"), false);
  pt_markup_choice(m, pt_parameter(qmc, "reconfiguration"), "no false", 0);
}

static void read_optimiser(const qmc_reader *r, const pt_tree *qmc, qmc_section *s) {
  pt_markup *m = r->markup;
  const pt_tree *method = pt_parameter(qmc, "MinMethod");
  if (pt_markup_choice(m, method, "OneShiftOnly quartic adaptive linemin rescale", 0) > 1)
    pt_markup_warn(m, method, "MinMethod %s is run as OneShiftOnly", method->text);
  s->shift_i = pt_markup_not_negative(m, pt_parameter(qmc, "shift_i"), 0.01);
  s->shift_s = pt_markup_not_negative(m, pt_parameter(qmc, "shift_s"), 1);
  s->least_share = pt_markup_not_negative(m, pt_parameter(qmc, "minwalkers"), 0.3);
  PT_EACH_ELEMENT(cost, qmc, "cost") {
    const char *name = pt_attribute_text(cost, "name", "");
    if (pt_markup_real(m, cost, 0) != 0 && pt_word_index(name, "energy") < 0)
      pt_markup_warn(m, cost, "the cost '%s' is left out: only the energy is minimised", name);
  }
  if (s->method == QMC_LINEAR && r->clashing_listing)
    PT_MARKUP_REFUSE(m, r->clashing_listing,
                     "these values differ from others with the same id, so they cannot be "
                     "optimised; give them an id of their own");
  if (s->method == QMC_LINEAR && r->input->variable_count == 0)
    PT_MARKUP_REFUSE(m, qmc, "there is nothing to optimise; add a Jastrow factor, or use vmc");
}

/* A section as its element gives it, whatever went before. */
typedef struct {
  qmc_section section;
  const pt_tree *element;
  int64_t samples, steps_between_samples;
  bool has_total; /* of walkers */
} request;

static void read_counts(const qmc_reader *r, const pt_tree *qmc, request *wanted) {
  pt_markup *m = r->markup;
  const int64_t total = count_of(m, qmc, "total_walkers");
  const int64_t shares = r->ranks * count_of(m, qmc, "walkers_per_rank walkers");
  if (total && shares && total != shares)
    PT_MARKUP_REFUSE(m, qmc,
                     "total_walkers is %" PRId64 ", but the walkers of %d ranks are %" PRId64
                     "; give one of the two",
                     total, r->ranks, shares);
  wanted->section.walkers = total ? total : shares;
  wanted->has_total = total > 0;
  wanted->samples =
      pt_max(count_of(m, qmc, "samples"), r->ranks * count_of(m, qmc, "samplesperthread"));
  wanted->steps_between_samples =
      pt_max(1, count_of(m, qmc, "stepsbetweensamples steps_between_samples"));
  if (pt_max(shares, wanted->samples) > MOST_WALKERS)
    PT_MARKUP_REFUSE(m, qmc, "there are over %" PRId64 " walkers or samples; ask for fewer",
                     MOST_WALKERS);
  if (wanted->section.method == QMC_DMC && wanted->samples)
    pt_markup_warn(m, qmc, "samples have no effect in DMC");
}

static request read_request(const qmc_reader *r, const pt_tree *qmc) {
  pt_markup *m = r->markup;
  const int method = pt_markup_choice(m, pt_markup_need(m, qmc, "method"),
                                      "vmc dmc linear vmc_batch dmc_batch linear_batch", 0);
  request wanted = {{(qmc_method)(method % 3), .is_legacy = r->is_legacy && method < 3}, qmc};
  pt_markup_choice(m, pt_attribute(qmc, "move"), "pbyp", 0);
  pt_markup_check(
      m, qmc,
      (pt_vocabulary){"method move checkpoint target gpu multiple warp completed trace profiling",
                      "cost estimator estimators", PARAMETERS});
  pt_qmc_skip_estimators(m, qmc);
  read_moves(r, qmc, &wanted.section);
  read_counts(r, qmc, &wanted);
  read_diffusion(m, qmc, &wanted.section);
  read_optimiser(r, qmc, &wanted.section);
  return wanted;
}

static void settle_samples(pt_markup *m, const request *wanted, qmc_section *s) {
  const int64_t each = s->walkers * s->blocks;
  if (s->is_legacy) {
    s->steps =
        pt_max(s->steps, pt_divide_up(wanted->samples * wanted->steps_between_samples, each));
    s->samples = s->method == QMC_VMC ? wanted->samples : 0;
  } else if (s->steps == 0) {
    s->steps = pt_divide_up(wanted->samples, each);
  } else if (s->steps < pt_divide_up(wanted->samples, each)) {
    PT_MARKUP_REFUSE(m, wanted->element,
                     "%" PRId64 " samples are more than the %" PRId64
                     " of walkers x blocks x steps; leave steps out",
                     wanted->samples, each * s->steps);
  }
}

/* `*present` is the number of walkers that the last section leaves, or after DMC aims at. */
static void add_section(const qmc_reader *r, const request *wanted, int64_t *present) {
  pt_markup *m = r->markup;
  pt_list *all = &r->input->sections;
  qmc_section s = wanted->section,
              *last = all->count ? (qmc_section *)all->items + all->count - 1 : NULL;
  if (last && last->samples && s.method == QMC_DMC) *present = last->samples;
  else if (last) last->samples = 0;
  if (s.method == QMC_DMC && s.is_legacy && !wanted->has_total && s.walkers <= *present)
    s.walkers = 0;
  if (!s.walkers && !*present)
    s.walkers = s.method == QMC_DMC && s.target ? s.target : USUAL_WALKERS;
  if (s.walkers) *present = s.walkers;
  if (s.method == QMC_DMC && !s.target && !wanted->section.walkers && *present <= USUAL_WALKERS &&
      !(last && last->method == QMC_DMC))
    pt_markup_warn(m, wanted->element,
                   "DMC has only %" PRId64
                   " walkers, on any number of ranks, which biases its energy; give total_walkers",
                   *present);
  if (s.method != QMC_DMC && wanted->samples) s.walkers = *present, settle_samples(m, wanted, &s);
  if (s.method == QMC_DMC) *present = s.target = s.target ? s.target : *present;
  s.steps = pt_max(s.steps, 1);
  if (s.steps > (MOST_STEPS - s.warmup_steps) / s.blocks)
    PT_MARKUP_REFUSE(m, wanted->element, "the section has over %" PRId64 " steps; split it",
                     MOST_STEPS);
  /* The host holds their positions twice while it deals them out. */
  PT_MARKUP_TRY(m,
                pt_placed_at(wanted->element,
                             pt_check_memory(r->ctx, (double)pt_max(*present, s.samples),
                                             2 * (double)qmc_parcel_size(3L * r->system->electrons),
                                             "walkers")));
  if (all->count == MOST_SECTIONS)
    PT_MARKUP_REFUSE(m, wanted->element, "there are over %d sections; split the input",
                     MOST_SECTIONS);
  PT_MARKUP_TRY(m, PT_APPEND(all, s));
}

static void add_loop(const qmc_reader *r, const pt_tree *loop, int64_t *present) {
  pt_markup *m = r->markup;
  pt_markup_check(m, loop, (pt_vocabulary){"max", "qmc"});
  const int64_t turns = pt_markup_count(m, pt_attribute(loop, "max"), 0, MOST_SECTIONS, 1);
  pt_list body = {0};
  PT_EACH_ELEMENT(qmc, loop, "qmc") {
    const request wanted = read_request(r, qmc);
    PT_MARKUP_TRY(m, PT_APPEND(&body, wanted));
  }
  for (int64_t k = 0; k < turns * body.count && pt_markup_ok(m); k++) {
    request wanted = ((const request *)body.items)[k % body.count];
    wanted.section.next_turn = k + body.count < turns * body.count ? body.count : 0;
    add_section(r, &wanted, present);
  }
  pt_list_free(&body);
}

void pt_qmc_read_sections(qmc_reader *r, const pt_tree *const *elements, int64_t count) {
  int64_t present = r->input->stored_walkers;
  for (int64_t k = 0; k < count && pt_markup_ok(r->markup); k++) {
    if (strcmp(elements[k]->name, "loop") == 0) {
      add_loop(r, elements[k], &present);
    } else {
      const request wanted = read_request(r, elements[k]);
      if (pt_markup_ok(r->markup)) add_section(r, &wanted, &present);
    }
  }
}
