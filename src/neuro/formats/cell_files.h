/* The files that describe one kind of cell. All calls are local. */
#pragma once

#include "neuro/model/model.h"

/* The morphology starts as {path, digits}. All the rest of it will be in `arena`. */
pt_status pt_read_swc(pt_arena *arena, pt_warnings *warnings, pt_morphology *morphology);

/* Each sets the kind's membranes. `path` must outlive the model. */
pt_status pt_read_fit(pt_model *model, const char *path, bool is_perisomatic, pt_cell_kind *kind);
pt_status pt_read_neuroml(pt_model *model, const char *path, pt_cell_kind *kind);
pt_status pt_read_intfire(const char *path, pt_cell_kind *kind);

/* A mechanism is read only where the cell has a place for it. */
static inline bool pt_has_region(const pt_cell_kind *kind, pt_region region) {
  for (int32_t k = 0; k < kind->cable.section_count; k++)
    if (kind->cable.sections[k].region == region) return true;
  return false;
}
