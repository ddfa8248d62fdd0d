/* What a model can be made from. All are collective, and fill a model that starts as {ctx}. */
#pragma once

#include <partita/neuro.h>

#include "neuro/model.h"

pt_status pt_read_sonata(pt_model *model, const char *path, const pt_neuro_options *options);

/* One cell of Hodgkin and Huxley's membrane, with a clamp. */
pt_status pt_read_lone_cell(pt_model *model, const char *path, const pt_neuro_options *options);

/* `input` is "ring:N". */
pt_status pt_make_ring(pt_model *model, const char *input, const pt_neuro_options *options);
