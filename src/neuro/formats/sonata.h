/* What the readers of a SONATA circuit share. They follow BMTK, where the format leaves a choice.
 */
#pragma once

#include "base/dictionary.h"
#include "neuro/formats/config.h"
#include "neuro/formats/records.h"
#include "neuro/formats/sources.h"

/* What is known of a node population besides its pt_population and its pt_store. */
typedef struct {
  const int64_t *rows; /* of its nodes in the order of their ids; NULL if that is the file's */
  int64_t first_gid;   /* BMTK's, which seeds a cell's draws */
  bool has_virtual_nodes;
  const pt_tree *input; /* of spikes; or NULL */
} pt_node_facts;

typedef struct {
  int source, target; /* populations */
  int64_t first_id;
} pt_edge_facts;

typedef struct {
  pt_model *model;
  const pt_neuro_options *options;
  pt_tree *config, *node_sets;
  bool *selected; /* by the last node set */
  pt_list node_stores, edge_stores;
  pt_node_facts *nodes;
  pt_list edges; /* of pt_edge_facts */
  pt_dictionary cell_kinds, synapse_kinds, synapse_files;
  struct pt_twister **twisters; /* of each of this rank's cells, once it has drawn a synapse */
  pt_arena arena;               /* until reading ends */
} pt_sonata;

static inline const pt_population *pt_population_at(const pt_sonata *s, int k) {
  return (const pt_population *)s->model->populations.items + k;
}

static inline int pt_number_of(const pt_sonata *s, const pt_population *population) {
  return (int)(population - pt_population_at(s, 0));
}

/* Local. A file in one of the folders under "components". The path is the model's. */
pt_status pt_component_path(pt_sonata *s, const char *folder, const char *file, const char **path);

/* Local. Appends the stores of an entry under networks.nodes or networks.edges, if it is enabled.
 */
pt_status pt_open_entry(pt_sonata *s, const pt_tree *entry, const char *what, pt_list *stores);

/* Collective. Reads the populations, and shares their cells among the ranks. */
pt_status pt_read_nodes(pt_sonata *s);

/* Local. Opens the records of some nodes of one population. NULL `indices` count from `first`. */
pt_status pt_open_nodes(const pt_sonata *s, int population, const int64_t *indices, int64_t first,
                        int64_t count, pt_rows *rows);

/* Local. Says for each index of this rank's run whether the node set has it; all, if that is NULL.
 * The result holds until the next call.
 */
pt_status pt_select_nodes(pt_sonata *s, const pt_tree *node_set, bool **selected);

/* Local. */
pt_status pt_open_edges(pt_sonata *s);

/* Collective. Makes the synapses and gap junctions from simulated cells, or with `population` not
 * negative the synapses from that one's virtual cells. */
pt_status pt_read_edges(pt_sonata *s, int population);

/* Collective. Clamps, and spikes with their edges. */
pt_status pt_read_inputs(pt_sonata *s);

/* Collective. */
pt_status pt_read_clamp(pt_sonata *s, const pt_tree *input);

/* Local. */
pt_status pt_read_outputs(pt_sonata *s);
