/* Where on a cell an edge's synapses sit: as the edge says, or drawn with BMTK's random numbers. */
#include <string.h>

#include "base/number.h"
#include "neuro/formats/edges.h"
#include "numeric/twister.h"

typedef struct {
  double weight_so_far;
  pt_site site;
} candidate;

pt_status pt_find_given_site(const pt_edges *e, int32_t cell, pt_site *site) {
  const pt_cable *cable = &pt_cell_of(e->s->model, cell)->kind->cable;
  const bool has_short_names = pt_is_given(pt_edge_value(e, PT_EDGE_SEC_ID));
  const pt_edge_attribute id_name = has_short_names ? PT_EDGE_SEC_ID : PT_EDGE_SECTION_ID;
  const pt_edge_attribute position_name = has_short_names ? PT_EDGE_SEC_X : PT_EDGE_SECTION_POS;
  double id, position;
  PT_PASS(pt_edge_real(e, id_name, &id));
  PT_PASS(pt_edge_real(e, position_name, &position));
  if (id < 0 || id >= cable->section_count || id != floor(id))
    return PT_REFUSE_EDGE(e, id_name, "its cell has no section %g; give from 0 to %d", id,
                          cable->section_count - 1);
  if (position < 0 || position > 1)
    return PT_REFUSE_EDGE(e, position_name, "%s is %g; give from 0 to 1",
                          PT_EDGE_NAMES[position_name], position);
  site->section = &cable->sections[(int32_t)id];
  site->node = pt_node_at(site->section, position);
  return PT_OK;
}

static pt_status parse_targets(const pt_edges *e, const pt_candidates *c, bool regions[PT_REGIONS],
                               double range[2]) {
  char item[64];
  for (const char *list = c->sections; pt_take_item(&list, item, sizeof item);) {
    if (pt_region_named(item) == PT_REGIONS)
      return PT_REFUSE_EDGE(e, PT_EDGE_SECTIONS,
                            "target_sections has '%s'; give somatic, axonal, basal or apical",
                            item);
    regions[pt_region_named(item)] = true;
  }
  const char *list = c->range;
  bool is_pair = true;
  for (int k = 0; k < 2; k++)
    is_pair &= pt_take_item(&list, item, sizeof item) &&
               pt_take_real(&(pt_span){item, item + strlen(item)}, &range[k]) && !isnan(range[k]);
  if (is_pair && !pt_take_item(&list, item, sizeof item)) return PT_OK;
  return PT_REFUSE_EDGE(e, PT_EDGE_RANGE,
                        "distance_range is '%.40s'; give two numbers, as in [0.0, 150.0]",
                        c->range);
}

/* A compartment weighs as much as its span overlaps the range. */
static pt_status list_candidates(const pt_edges *e, pt_candidates *c) {
  const pt_cable *cable = &c->kind->cable;
  bool regions[PT_REGIONS] = {0};
  double range[2] = {0}, sum = 0;
  PT_PASS(parse_targets(e, c, regions, range));
  c->places.count = 0;
  for (const pt_section *section = cable->sections;
       section < cable->sections + cable->section_count; section++) {
    const double half = section->length / section->compartments / 2;
    for (int32_t k = section->first_node;
         regions[section->region] && k < section->first_node + section->compartments; k++) {
      const double overlap = fmin(cable->nodes[k].distance + half, range[1]) -
                             fmax(cable->nodes[k].distance - half, range[0]);
      if (overlap <= 0) continue;
      const candidate added = {sum += overlap, {section, k}};
      PT_PASS(PT_APPEND(&c->places, added));
    }
  }
  return PT_OK;
}

static pt_status draw_uniform(pt_sonata *s, int32_t cell, double *number) {
  if (!s->twisters[cell]) {
    const int64_t index = pt_cell_of(s->model, cell)->index;
    const pt_population *population = pt_population_of(s->model, index);
    PT_PASS(PT_TAKE(&s->arena, s->twisters[cell], 1));
    pt_twister_seed(s->twisters[cell], (uint32_t)(s->nodes[pt_number_of(s, population)].first_gid +
                                                  pt_node_id(population, index)));
  }
  *number = pt_twister_uniform(s->twisters[cell]);
  return PT_OK;
}

pt_status pt_draw_site(pt_edges *e, int32_t cell, pt_site *site) {
  pt_candidates *c = &e->candidates,
                wanted = {pt_cell_of(e->s->model, cell)->kind, .places = c->places};
  PT_PASS(pt_edge_text(e, PT_EDGE_SECTIONS, &wanted.sections));
  PT_PASS(pt_edge_text(e, PT_EDGE_RANGE, &wanted.range));
  if (c->kind != wanted.kind || strcmp(c->sections, wanted.sections) != 0 ||
      strcmp(c->range, wanted.range) != 0) {
    *c = wanted;
    PT_PASS(list_candidates(e, c));
  }
  *site = (pt_site){0};
  if (c->places.count == 0) return PT_OK;
  const candidate *chosen = c->places.items, *last = chosen + c->places.count - 1;
  double number;
  PT_PASS(draw_uniform(e->s, cell, &number));
  while (chosen < last && chosen->weight_so_far <= number * last->weight_so_far) chosen++;
  *site = chosen->site;
  return PT_OK;
}
