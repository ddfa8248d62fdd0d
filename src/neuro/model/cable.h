/* A morphology cut into compartments, as NEURON cuts it. Each compartment has a node at its centre.
 * Each section's far end, and the root's near end, has a node without area. */
#pragma once

#include "neuro/model/morphology.h"

/* Custom types of sample count as PT_DEND. */
typedef enum { PT_SOMA, PT_AXON, PT_DEND, PT_APIC, PT_REGIONS } pt_region;

typedef struct {
  pt_region region;
  int32_t near_node; /* its parent's */
  int32_t first_node, compartments;
  double length;
} pt_section;

typedef struct {
  pt_region region;
  bool is_compartment;
  double area, diameter; /* in um; an end has the diameter of the compartment beside it */
  double resistance;     /* to the parent, in MOhm for each Ohm cm of resistivity */
  double distance;       /* along the tree, from the near end of the soma */
} pt_node;

typedef struct {
  int32_t section_count, compartments, node_count;
  int32_t soma_node;    /* at the middle of the first soma section, or without one of the root */
  pt_section *sections; /* by their ids in SONATA */
  pt_node *nodes;
  int32_t *parents; /* of the nodes, as in a pt_shape */
  double length, area;
} pt_cable;

/* A section of length L gets 1 + 2 floor(L / (2 dl)) compartments. */
pt_status pt_cable_create(pt_arena *arena, const pt_morphology *morphology, double dl,
                          pt_cable *cable);

/* `position` is from 0 to 1. */
int32_t pt_node_at(const pt_section *section, double position);

/* Takes BMTK's names, such as "dend" and "basal". Gives PT_REGIONS for any other. */
pt_region pt_region_named(const char *name);
const char *pt_region_name(pt_region region);
