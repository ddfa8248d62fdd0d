#include "neuro/model/cable.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"

enum { MOST_PER_SECTION = 32767, MOST_NODES = 1 << 24 };

/* NEURON's stand-ins for no length and no end of resistance, and its distance without a path. */
static const double TINY = 1e-15, HUGE_RESISTANCE = 1e15, UNREACHABLE = 1e20;

static const char *const REGION_NAMES[] = {"soma somatic", "axon axonal", "dend basal",
                                           "apic apical"};

pt_region pt_region_named(const char *name) {
  pt_region region = PT_SOMA;
  while (region < PT_REGIONS && !pt_is_one_of(name, REGION_NAMES[region])) region++;
  return region;
}

const char *pt_region_name(pt_region region) {
  return (const char *const[]){"soma", "axon", "dend", "apic"}[region];
}

int32_t pt_node_at(const pt_section *section, double position) {
  return position <= 0 ? section->near_node
                       : section->first_node + (int32_t)(position * section->compartments);
}

/* Walks along a branch. */
typedef struct {
  const pt_branch *branch;
  int32_t point; /* the last one passed */
  double passed; /* the arc length there */
  double at, diameter;
} walker;

typedef struct {
  double area, resistance, diameter_by_length;
} stretch;

static void step_to(walker *w, double at, double diameter, stretch *sum) {
  const double length = at - w->at, taper = (diameter - w->diameter) / 2,
               mean = (diameter + w->diameter) / 2;
  const double product = diameter * w->diameter;
  sum->area += M_PI * mean * sqrt(length * length + taper * taper);
  sum->resistance += 4e-2 / M_PI * (product > 0 ? fmax(length, TINY) / product : HUGE_RESISTANCE);
  sum->diameter_by_length += mean * length;
  w->at = at, w->diameter = diameter;
}

static stretch walk_to(walker *w, double end) {
  stretch sum = {0};
  for (; w->point + 1 < w->branch->point_count; w->point++) {
    const pt_point from = w->branch->points[w->point], to = w->branch->points[w->point + 1];
    const double next = w->passed + pt_distance_between(to, from);
    if (next > end) {
      const double share = (end - w->passed) / (next - w->passed);
      step_to(w, end, (1 - share) * (double)from.diameter + share * (double)to.diameter, &sum);
      break;
    }
    step_to(w, w->passed = next, (double)to.diameter, &sum);
  }
  return sum;
}

/* Until all nodes are there, `distance` is that to the parent. */
static void fill_nodes(pt_cable *cable, const pt_branch *branch, const pt_section *section) {
  const double each = section->length / section->compartments;
  walker w = {branch, .diameter = (double)branch->points->diameter};
  double resistance = branch->parent == PT_LOST_BRANCH ? (double)INFINITY : 0;
  pt_node *nodes = cable->nodes + section->first_node;
  for (int32_t k = 0; k < section->compartments; k++) {
    /* Rounded as in NEURON, since that decides where a ring without length counts, if at all. */
    const double centre = k * each + each / 2;
    const stretch near = walk_to(&w, centre), far = walk_to(&w, centre + each / 2);
    const double diameter =
        each > 0 ? (near.diameter_by_length + far.diameter_by_length) / each : w.diameter;
    nodes[k] = (pt_node){
        section->region,    true, near.area + far.area, diameter, resistance + near.resistance,
        k ? each : each / 2};
    resistance = fmax(far.resistance, TINY);
    cable->area += nodes[k].area;
  }
  nodes[section->compartments] = (pt_node){
      section->region, false, 0, nodes[section->compartments - 1].diameter, resistance, each / 2};
  if (branch->parent == PT_LOST_BRANCH) nodes->distance = UNREACHABLE;
  for (int32_t k = 0; k <= section->compartments; k++)
    cable->parents[section->first_node + k] = k ? section->first_node + k - 1 : section->near_node;
}

/* From the root, a path first comes nearer to the origin, and then leaves it. */
static void measure_distances(pt_cable *cable, int32_t origin) {
  double from_origin = 0;
  for (int32_t k = origin; k > 0; k = cable->parents[k]) {
    from_origin += cable->nodes[k].distance;
    cable->nodes[k].distance *= -1;
  }
  cable->nodes[0].distance = from_origin;
  for (int32_t k = 1; k < cable->node_count; k++)
    cable->nodes[k].distance += cable->nodes[cable->parents[k]].distance;
}

static pt_status lay_out(const pt_morphology *morphology, double dl, pt_cable *cable,
                         pt_section *sections) {
  cable->node_count = 1;
  for (int32_t k = 0; k < morphology->count; k++) {
    const pt_branch *branch = &morphology->branches[k];
    const double length = pt_branch_length(branch), compartments = 1 + 2 * floor(length / (2 * dl));
    if (!(compartments <= (double)MOST_PER_SECTION) || cable->node_count > MOST_NODES)
      return PT_REFUSE(morphology->path, 0,
                       "a section of %g um makes too many compartments; check the units, and dL",
                       length);
    const bool is_named = branch->type >= PT_SWC_SOMA && branch->type <= PT_SWC_APIC;
    sections[k] = (pt_section){
        is_named ? (pt_region)(branch->type - PT_SWC_SOMA) : PT_DEND,
        branch->parent < 0 ? 0 : pt_node_at(&sections[branch->parent], branch->position),
        cable->node_count, (int32_t)compartments, length};
    cable->node_count += sections[k].compartments + 1;
    cable->compartments += sections[k].compartments;
    cable->length += length;
  }
  return PT_OK;
}

static int compare_ids(const void *a, const void *b) {
  const int by_type = pt_compare_int64(a, b);
  return by_type ? by_type : pt_compare_int64((const int64_t *)a + 1, (const int64_t *)b + 1);
}

pt_status pt_cable_create(pt_arena *arena, const pt_morphology *morphology, double dl,
                          pt_cable *cable) {
  pt_status status = PT_OK;
  pt_section *sections = NULL; /* in the order of the branches */
  int64_t(*ids)[2] = NULL;
  *cable = (pt_cable){morphology->count};
  PT_TRY(PT_NEW(sections, morphology->count));
  PT_TRY(PT_NEW(ids, morphology->count));
  PT_TRY(lay_out(morphology, dl, cable, sections));
  PT_TRY(PT_TAKE(arena, cable->sections, morphology->count));
  PT_TRY(PT_TAKE(arena, cable->nodes, cable->node_count));
  PT_TRY(PT_TAKE(arena, cable->parents, cable->node_count));
  for (int32_t k = 0; k < morphology->count; k++) {
    const pt_branch *branch = &morphology->branches[k];
    fill_nodes(cable, branch, &sections[k]);
    ids[k][0] = branch->is_stub ? INT64_MAX : branch->type;
    ids[k][1] = k;
  }
  cable->nodes[0] =
      (pt_node){sections->region, .diameter = cable->nodes[1].diameter, .resistance = INFINITY};
  const pt_section *soma = &sections[pt_max(0, pt_first_branch(morphology, PT_SWC_SOMA))];
  cable->soma_node = pt_node_at(soma, 0.5);
  measure_distances(cable, soma->near_node);
  qsort(ids, (size_t)morphology->count, sizeof *ids, compare_ids);
  for (int32_t k = 0; k < morphology->count; k++) cable->sections[k] = sections[ids[k][1]];
done:
  pt_free(sections);
  pt_free(ids);
  return status;
}
