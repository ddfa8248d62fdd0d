#include "neuro/model/morphology.h"

#include <math.h>

enum { STUB_LENGTH = 30 };

/* The differences are rounded to single precision, as NEURON's are. */
double pt_distance_between(pt_point a, pt_point b) {
  const double x = (double)(a.x - b.x), y = (double)(a.y - b.y), z = (double)(a.z - b.z);
  return sqrt(x * x + y * y + z * z);
}

double pt_branch_length(const pt_branch *branch) {
  double length = 0;
  for (int32_t k = 1; k < branch->point_count; k++)
    length += pt_distance_between(branch->points[k], branch->points[k - 1]);
  return length;
}

int32_t pt_first_branch(const pt_morphology *morphology, int64_t type) {
  for (int32_t k = 0; k < morphology->count; k++)
    if (morphology->branches[k].type == type) return k;
  return PT_NO_BRANCH;
}

static float mean_diameter(const pt_branch *branch) {
  const double length = pt_branch_length(branch);
  double sum = 0;
  for (const pt_point *p = branch->points + 1; p < branch->points + branch->point_count; p++)
    sum += pt_distance_between(p[0], p[-1]) * ((double)p[0].diameter + (double)p[-1].diameter) / 2;
  return length > 0 ? (float)(sum / length) : branch->points->diameter;
}

/* Gives the mean diameters of the first and the last branch that it removes. */
static pt_status remove_axon(pt_arena *arena, pt_morphology *morphology, float diameters[2]) {
  int32_t *renumbered, kept = 0;
  PT_PASS(PT_TAKE(arena, renumbered, morphology->count));
  for (int32_t k = 0; k < morphology->count; k++) {
    pt_branch branch = morphology->branches[k];
    renumbered[k] = branch.type == PT_SWC_AXON ? PT_LOST_BRANCH : kept;
    if (branch.parent >= 0) branch.parent = renumbered[branch.parent];
    if (branch.type != PT_SWC_AXON) morphology->branches[kept++] = branch;
    else if (k == kept) diameters[0] = diameters[1] = mean_diameter(&branch);
    else diameters[1] = mean_diameter(&branch);
  }
  morphology->count = kept;
  morphology->branches[0].parent = PT_NO_BRANCH;
  return PT_OK;
}

pt_status pt_replace_axon(pt_arena *arena, pt_morphology *morphology, pt_axon_treatment treatment) {
  if (treatment == PT_AXON_KEPT) return PT_OK;
  const bool is_all_active = treatment == PT_AXON_ALL_ACTIVE;
  if (pt_first_branch(morphology, PT_SWC_SOMA) < 0)
    return PT_REFUSE(morphology->path, 0,
                     "there is no soma for the new axon to hang on; add samples of type 1");
  if (is_all_active && pt_first_branch(morphology, PT_SWC_AXON) < 0)
    return PT_REFUSE(morphology->path, 0,
                     "aibs_allactive takes its diameters from the axon, but there is none; add "
                     "samples of type 2");
  float diameters[2] = {0};
  pt_point *points;
  PT_PASS(remove_axon(arena, morphology, diameters));
  PT_PASS(PT_TAKE(arena, points, 4));
  int32_t parent = pt_first_branch(morphology, PT_SWC_SOMA);
  for (int k = 0; k < 2; k++, points += 2) {
    points[0].diameter = points[1].diameter = is_all_active ? diameters[k] : 1;
    points[1].x = STUB_LENGTH;
    morphology->branches[morphology->count] =
        (pt_branch){PT_SWC_AXON, parent, k == 0 && !is_all_active ? 0.5 : 1, points, 2, true};
    parent = morphology->count++;
  }
  return PT_OK;
}
