/* A block while it is being built: what block.c, groups.c, ions.c and probes.c share. */
#pragma once

#include "neuro/engine/block.h"

/* A mechanism at a node. */
typedef struct {
  const pt_insertion *insertion;
  const pt_synapse *synapse; /* or NULL */
  int32_t node;              /* in the block's arrays */
  int32_t cell, own_node;    /* in the model's list, and in that cell's cable */
  int32_t stage;             /* lower ones work first */
} pt_placement;

enum { PT_STAGE_ION, PT_STAGE_WRITES_CONCENTRATION, PT_STAGE_OTHER };

typedef struct {
  const pt_blueprint *blueprint;
  const pt_model *model;
  pt_block *block;
  pt_list placements; /* once there are groups: one for each instance, group after group */
  pt_list ions;
  int64_t pool_size;
  double *pool; /* on the host */
  pt_arena scratch;
} pt_draft;

static inline const pt_node *pt_node_of(const pt_draft *draft, const pt_placement *placement) {
  return &pt_cell_of(draft->model, placement->cell)->kind->cable.nodes[placement->own_node];
}

static inline int64_t pt_offset_of(const pt_group *group, int column, int64_t instance) {
  return group->offset + column * group->instances.stride + instance;
}

/* The steps of building, in their order. */

pt_status pt_place_mechanisms(pt_draft *draft);

/* An ion gets a placement only where something of it changes or is watched. */
pt_status pt_place_ions(pt_draft *draft);

pt_status pt_form_groups(pt_draft *draft, pt_list *connections);
pt_status pt_initialise_groups(pt_draft *draft);
pt_status pt_link_ions(pt_draft *draft);
pt_status pt_link_probes(pt_draft *draft);

/* Around an instance's INITIAL: copies its ions' quantities into its row, and back. */
void pt_load_ions(const pt_draft *draft, const pt_placement *placement, double *row);
void pt_store_ions(const pt_draft *draft, const pt_placement *placement, const double *row);

/* Where the pool has a watched quantity such as "cai" of a node; or -1. */
int64_t pt_find_ion_quantity(const pt_draft *draft, const char *name, int32_t node);
