/* From samples to branches, by the rules of NEURON's Import3d that docs/neuro.md sums up. */
#include <math.h>

#include "neuro/cells/morphology.h"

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

static double separation(pt_sample a, pt_sample b) {
  return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

/* NeuroMorpho.org's way to write a sphere. */
static bool has_three_point_soma(const cutter *c) {
  int32_t somas = 0;
  for (int32_t k = 0; k < c->count; k++) somas += is_soma(c, k);
  if (somas != 3 || !is_soma(c, 0)) return false;
  const pt_sample *s = c->samples;
  for (int k = 1; k <= 2; k++)
    if (!is_soma(c, k) || s[k].parent != 0 || c->families[k].children ||
        s[k].diameter != s[0].diameter)
      return false;
  return fabs((separation(s[0], s[1]) + separation(s[0], s[2])) / s[0].diameter - 1) < 0.01;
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

static void add_point(cutter *c, pt_branch *branch, pt_sample sample) {
  *c->free_points++ =
      (pt_point){(float)sample.x, (float)sample.y, (float)sample.z, (float)sample.diameter};
  branch->point_count++;
}

/* A lone sample is a sphere, which has the area of a cylinder as long as it is wide. */
static void add_root(cutter *c, run *own) {
  pt_branch *branch = &c->morphology->branches[c->morphology->count++];
  *branch = (pt_branch){c->samples->type, PT_NO_BRANCH, 0, c->free_points};
  for (int32_t k = 0; k < (own->count > 1 ? own->count : 3); k++) {
    pt_sample sample = c->samples[own->count > 1 ? k : 0];
    if (own->count == 1) sample.x += (k - 1) * sample.diameter / 2;
    add_point(c, branch, sample);
  }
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

  pt_sample start = c->samples[first->parent];
  if (start.type == PT_SWC_SOMA && first->type != PT_SWC_SOMA) start.diameter = first->diameter;
  if (!leaves_gap) add_point(c, &branch, start);
  for (int32_t k = 0; k < own->count; k++) add_point(c, &branch, first[k]);

  if (branch.point_count == 1 ||
      (branch.point_count == 2 &&
       separation(leaves_gap ? *first : start, first[own->count - 1]) == 0)) {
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
