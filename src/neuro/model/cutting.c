/* From samples to branches, by the rules of NEURON's Import3d that docs/neuro.md sums up. */
#include <math.h>

#include "neuro/model/morphology.h"

typedef struct {
  int32_t children, soma_children;
  int32_t run;
} family;

/* Samples that follow each other in one branch. */
typedef struct {
  int32_t first, count;
  int32_t branch;  /* that its children hang on */
  double position; /* there, if the run itself was removed; else negative */
} run;

typedef struct {
  const pt_sample *samples;
  int32_t count;
  family *families;
  run *runs;
  pt_point *free_points;
  pt_morphology *morphology;
} cutter;

static bool is_soma(const cutter *c, int32_t k) { return c->samples[k].type == PT_SWC_SOMA; }

/* NeuroMorpho.org's way to write a sphere. */
static bool has_three_point_soma(const cutter *c) {
  int32_t somas = 0;
  for (int32_t k = 0; k < c->count; k++) somas += is_soma(c, k);
  if (somas != 3 || !is_soma(c, 0)) return false;
  const pt_sample *s = c->samples;
  for (int k = 1; k <= 2; k++)
    if (!is_soma(c, k) || s[k].parent != 0 || c->families[k].children ||
        s[k].point.diameter != s[0].point.diameter)
      return false;
  const double length =
      pt_distance_between(s[0].point, s[1].point) + pt_distance_between(s[0].point, s[2].point);
  return fabs(length / (double)s[0].point.diameter - 1) < 0.01;
}

/* Such a sample would make a branch of one point, so it forks without ending its run. */
static bool forks_at_its_start(const cutter *c, int32_t k) {
  return !is_soma(c, k) && c->families[k].children > 1 &&
         (k == 0 || (k > 1 && is_soma(c, c->samples[k].parent)));
}

static bool runs_on(const cutter *c, int32_t k) {
  if (k + 1 == c->count || c->samples[k + 1].parent != k) return false;
  if (is_soma(c, k)) return is_soma(c, k + 1) && (k == 0 || c->families[k].soma_children == 1);
  if (!forks_at_its_start(c, k))
    return c->families[k].children == 1 && c->samples[k + 1].type == c->samples[k].type;
  int32_t last_child = c->count - 1;
  while (c->samples[last_child].parent != k) last_child--;
  return c->samples[last_child].type == c->samples[k].type;
}

static float rounded(double value, int digits) {
  if (digits == PT_ALL_DIGITS || fabs(value) < 1e-40) return (float)value;
  const double scale = pow(10, digits - 1 - floor(log10(fabs(value))));
  return (float)(nearbyint(value * scale) / scale);
}

static void add_point(cutter *c, pt_branch *branch, pt_point p, double shift) {
  const int digits = c->morphology->digits;
  *c->free_points++ = (pt_point){rounded((double)p.x + shift, digits), rounded((double)p.y, digits),
                                 rounded((double)p.z, digits), rounded((double)p.diameter, digits)};
  branch->point_count++;
}

/* A lone sample is a sphere, which has the area of a cylinder as long as it is wide. */
static void add_root(cutter *c, run *own) {
  pt_branch *branch = &c->morphology->branches[c->morphology->count++];
  *branch = (pt_branch){c->samples->type, PT_NO_BRANCH, 0, c->free_points};
  const pt_point centre = c->samples->point;
  if (own->count == 1)
    for (int k = -1; k <= 1; k++) add_point(c, branch, centre, k * (double)centre.diameter / 2);
  else
    for (int32_t k = 0; k < own->count; k++) add_point(c, branch, c->samples[k].point, 0);
}

/* Gives the position on the parent, and whether the branch starts without the parent's sample. */
static double find_joint(const cutter *c, const run *own, bool *leaves_gap) {
  const int32_t joint = c->samples[own->first].parent;
  const run *parent = &c->runs[c->families[joint].run];
  const bool is_neurite = !is_soma(c, own->first), is_long = own->count > 1;
  const bool soma_forks = c->families[joint].soma_children > 1;
  *leaves_gap = false;
  if (!is_soma(c, joint))
    return joint == 0 || (forks_at_its_start(c, joint) && own->first != joint + 1) ? 0 : 1;
  if (joint == 0 && (parent->count > 1 || !is_neurite)) {
    *leaves_gap = is_neurite && soma_forks;
    return 0;
  }
  const bool is_end = joint > 0 && joint == parent->first + parent->count - 1;
  *leaves_gap = is_neurite && is_long && (!is_end || soma_forks);
  return is_end ? 1 : 0.5;
}

static void add_branch(cutter *c, run *own) {
  const pt_sample *first = &c->samples[own->first];
  const run *parent = &c->runs[c->families[first->parent].run];
  bool leaves_gap;
  pt_branch branch = {first->type, parent->branch, find_joint(c, own, &leaves_gap), c->free_points};
  if (parent->position >= 0) branch.position = parent->position;

  pt_point start = c->samples[first->parent].point;
  if (is_soma(c, first->parent) && first->type != PT_SWC_SOMA)
    start.diameter = first->point.diameter;
  if (!leaves_gap) add_point(c, &branch, start, 0);
  for (int32_t k = 0; k < own->count; k++) add_point(c, &branch, first[k].point, 0);

  if (branch.point_count == 1 ||
      (branch.point_count == 2 &&
       pt_distance_between(leaves_gap ? first->point : start, first[own->count - 1].point) == 0)) {
    own->branch = branch.parent;
    own->position = branch.position;
  } else {
    own->branch = c->morphology->count++;
    c->morphology->branches[own->branch] = branch;
  }
}

pt_status pt_cut_samples(pt_arena *arena, const pt_sample *samples, int32_t count,
                         pt_morphology *morphology) {
  cutter c = {samples, count, .morphology = morphology};
  PT_PASS(PT_TAKE(arena, c.families, count));
  PT_PASS(PT_TAKE(arena, c.runs, count));
  PT_PASS(PT_TAKE(arena, c.free_points, 2 * (int64_t)count + 2));
  PT_PASS(PT_TAKE(arena, morphology->branches, (int64_t)count + 2));
  for (int32_t k = 1; k < count; k++) {
    c.families[samples[k].parent].children++;
    c.families[samples[k].parent].soma_children += is_soma(&c, k);
  }
  const bool is_sphere = has_three_point_soma(&c);
  for (int32_t k = 0, index = 0; k < count; k++, index++) {
    run *own = &c.runs[index];
    *own = (run){k, 1, 0, -1};
    c.families[k].run = index;
    if (k == 0 && is_sphere) k = 2;
    else
      for (; runs_on(&c, k); own->count++) c.families[++k].run = index;
    if (index == 0) add_root(&c, own);
    else add_branch(&c, own);
  }
  return PT_OK;
}
