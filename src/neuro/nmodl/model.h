/* What INITIAL and each kernel do to an instance, as expressions. */
#pragma once

#include "neuro/nmodl/graph.h"
#include "neuro/nmodl/syntax.h"

typedef enum {
  PT_STAGE_CURRENTS,
  PT_STAGE_ADVANCE,
  PT_STAGE_RECEIVE,
  PT_STAGE_INITIAL,
  PT_STAGES,
  PT_KERNEL_STAGES = PT_STAGE_INITIAL
} pt_stage;

/* Arrays are by slot. */
typedef struct {
  pt_graph graph;
  const pt_source *source;
  const pt_symbol **owners;    /* NULL for a slot that no kernel leaves to the next */
  pt_value *stored[PT_STAGES]; /* PT_NO_VALUE where a stage changes nothing */
  pt_value conductance, drive; /* PT_NO_VALUE without currents */
  bool *is_read;               /* some stage needs the value that it finds there */
} pt_model;

void pt_model_build(pt_job *job, const pt_source *source, pt_model *model);

/* Whether the slot's value is of use to someone, and so needs a column. */
bool pt_model_keeps(const pt_model *model, int slot);

/* In additive.c. True only if one instance can stand for the sum of several. */
bool pt_model_is_additive(const pt_model *model);
