/* What a model can be made from. All are collective, and fill a model that starts as {ctx}. */
#pragma once

#include <partita/neuro.h>

#include "neuro/model/model.h"

static inline int pt_import3d_digits(const pt_neuro_options *options, int guess) {
  if (options->import3d == PT_IMPORT3D_AUTO) return guess;
  return options->import3d == PT_IMPORT3D_OLD_BMTK ? PT_OLD_BMTK_DIGITS : PT_NEURON_DIGITS;
}

pt_status pt_read_sonata(pt_model *model, const char *path, const pt_neuro_options *options);

/* One cell of Hodgkin and Huxley's membrane, with a clamp. */
pt_status pt_read_lone_cell(pt_model *model, const char *path, const pt_neuro_options *options);

/* `input` is "ring:N". */
pt_status pt_make_ring(pt_model *model, const char *input, const pt_neuro_options *options);
