/* Finds the variables that reports ask for in a block's pool. */
#include <stdlib.h>
#include <string.h>

#include "neuro/engine/draft.h"

static int compare_nodes(const void *node, const void *placement) {
  return *(const int32_t *)node - ((const pt_placement *)placement)->node;
}

/* Gives -1 if the node has no such variable. */
static int64_t find_variable(const pt_draft *draft, const char *name, int32_t node) {
  if (strcmp(name, "v") == 0) return node;
  const pt_placement *placements = draft->placements.items;
  for (int64_t k = 0; k < draft->block->groups.count; k++) {
    const pt_group *group = pt_group_of(draft->block, k);
    const int column =
        group->mechanism->is_point ? -1 : pt_column_named(group->mechanism, name, true);
    const pt_placement *found = column < 0
                                    ? NULL
                                    : bsearch(&node, placements, (size_t)group->instances.count,
                                              sizeof *placements, compare_nodes);
    if (found) return pt_offset_of(group, column, found - placements);
    placements += group->instances.count;
  }
  return pt_find_ion_quantity(draft, name, node);
}

static pt_status link_probe(const pt_draft *draft, int64_t number, const int32_t *position,
                            pt_list *copies) {
  const pt_model *model = draft->model;
  const pt_probe *probe = (const pt_probe *)model->probes.items + number;
  const pt_recording *recording = (const pt_recording *)model->recordings.items + probe->recording;
  const pt_copy copy = {copies->count,
                        find_variable(draft, recording->variable, position[probe->node])};
  if (copy.from < 0) {
    const pt_cell *cell = pt_cell_of(model, probe->cell);
    const pt_population *population = pt_population_of(model, cell->index);
    return PT_REFUSE(recording->path, recording->line,
                     "the %s of cell %" PRId64
                     " of '%s' has no '%s' that can be reported; give v, an ion's quantity, or a "
                     "RANGE variable of hh or of a .mod file",
                     pt_region_name(cell->kind->cable.nodes[probe->node].region),
                     pt_node_id(population, cell->index), population->name, recording->variable);
  }
  PT_PASS(PT_APPEND(copies, copy));
  return PT_APPEND(&draft->block->probe_numbers, number);
}

pt_status pt_link_probes(pt_draft *draft) {
  pt_status status = PT_OK;
  pt_block *block = draft->block;
  const pt_by_cell *index = &draft->blueprint->probes;
  pt_list copies = {0};
  for (int32_t c = 0; c < block->cell_count; c++)
    for (int64_t k = index->first[block->cells[c]]; k < index->first[block->cells[c] + 1]; k++)
      PT_TRY(link_probe(draft, index->order[k], block->position + block->first_node[c], &copies));
  status = pt_pattern_create(&block->probes, &block->place, &copies, sizeof(pt_copy));
done:
  pt_list_free(&copies);
  return status;
}
