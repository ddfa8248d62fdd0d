/* What edges.c, which finds a rank's edges, shares with the files that make synapses of them. */
#pragma once

#include "neuro/formats/sonata.h"

typedef enum {
  PT_EDGE_WEIGHT,
  PT_EDGE_DELAY,
  PT_EDGE_COUNT,
  PT_EDGE_TEMPLATE,
  PT_EDGE_DYNAMICS,
  PT_EDGE_FUNCTION,
  PT_EDGE_SIGMA,
  PT_EDGE_IS_GAP,
  PT_EDGE_SEC_ID,
  PT_EDGE_SEC_X,
  PT_EDGE_SECTION_ID,
  PT_EDGE_SECTION_POS,
  PT_EDGE_SECTIONS,
  PT_EDGE_RANGE,
  PT_EDGE_ATTRIBUTES
} pt_edge_attribute;

extern const char *const PT_EDGE_NAMES[PT_EDGE_ATTRIBUTES];

/* Where an edge's synapses may be drawn on a kind of cell. Starts as {0}. */
typedef struct {
  const pt_cell_kind *kind;
  const char *sections, *range;
  pt_list places;
} pt_candidates;

/* Some edges of one population, and the one at hand. */
typedef struct {
  pt_sonata *s;
  const pt_edge_facts *facts;
  pt_rows rows;
  bool is_from_virtual;
  pt_value *values[PT_EDGE_ATTRIBUTES];
  int64_t *sources, *targets;       /* indices */
  pt_rows source_rows, target_rows; /* opened only for their tuning angles or model types */
  pt_value *source_angles, *target_angles;
  pt_candidates candidates;
  int64_t k;
} pt_edges;

static inline pt_value pt_edge_value(const pt_edges *e, pt_edge_attribute attribute) {
  return e->values[attribute][e->k];
}

static inline pt_status pt_edge_real(const pt_edges *e, pt_edge_attribute attribute,
                                     double *number) {
  return pt_need_real(&e->rows, e->k, e->values[attribute], PT_EDGE_NAMES[attribute], number);
}

static inline pt_status pt_edge_text(const pt_edges *e, pt_edge_attribute attribute,
                                     const char **text) {
  return pt_need_text(&e->rows, e->k, e->values[attribute], PT_EDGE_NAMES[attribute], text);
}

#define PT_REFUSE_EDGE(e, attribute, ...)                                                          \
  PT_REFUSE_VALUE(&(e)->rows, (e)->k, pt_edge_value(e, attribute), __VA_ARGS__)

static inline bool pt_means_gap(pt_value is_gap_junction) {
  return !isnan(is_gap_junction.number) && is_gap_junction.number != 0;
}

/* Local. Puts the rising rows of this rank's edges into the order of the file's index, if it has
 * one. `population` is that of their targets, or of their sources. */
pt_status pt_order_by_index(pt_sonata *s, const pt_store *store, int population, bool is_by_source,
                            pt_list *rows);

/* The rest are local, and concern the edge at hand. */

/* Makes its synapses, or its gap junction's end on the target or the source. */
pt_status pt_add_synapses(pt_edges *e, bool is_source_end);

/* What its dynamics_params say: for a cell with a cable, and for an IntFire1. */
pt_status pt_find_synapse_kind(const pt_edges *e, const pt_insertion **kind);
pt_status pt_find_sign(const pt_edges *e, double *sign);

/* A place on one of this rank's cells. `section` is NULL if there is none to draw from. */
typedef struct {
  const pt_section *section;
  int32_t node;
} pt_site;

pt_status pt_find_given_site(const pt_edges *e, int32_t cell, pt_site *site);
pt_status pt_draw_site(pt_edges *e, int32_t cell, pt_site *site);
