/* The command set. */
#include "md/commands/command.h"
#include "md/model/lots.h"
#include "md/model/region.h"
#include "md/model/stream.h"
#include "md/script/formula.h"

static pt_status pick(const pt_md *md, pt_args *args, bool *picked) {
  const pt_view atoms = pt_view_of(&md->store);
  const char *style = pt_take_text(args, "a style");
  const pt_region *region = pt_same(style, "region") ? pt_take_region(md, args) : NULL;
  const uint32_t group = pt_same(style, "group") ? pt_take_group(md, args) : 1;
  const pt_property *property = pt_find_property(pt_same(style, "atom") ? "id" : style);
  int64_t first = 0, last = 0;
  if (property) PT_PASS(pt_need_property(md, property));
  if (pt_same(style, "type")) {
    const pt_range types = pt_take_atom_types(md, args);
    first = types.first, last = types.last;
  } else if (property && !(*style == 'm' && pt_take_if(args, "0"))) {
    pt_take_span(args, "an id", PT_LARGEST_ID, &first, &last);
  }
  for (int64_t i = 0; i < atoms.count && args->status == PT_OK; i++) {
    const int64_t value =
        property ? (int64_t)pt_property_of(&md->box, property->source, 0, &atoms, i) : 0;
    picked[i] = value >= first && value <= last && pt_in_group(&atoms, i, group) &&
                (!region || pt_region_holds(md, region, atoms.position[i]));
  }
  return args->status;
}

/* As in lmp, type/fraction draws by position. */
static pt_status set_some_types(pt_md *md, pt_args *args, const char *keyword, bool *picked) {
  const pt_view atoms = pt_view_of(&md->store);
  const int type = pt_take_atom_type(md, args);
  const int64_t eligible = pt_count_picked(md, picked);
  const bool by_count = pt_same(keyword, "type/subset"),
             by_place = pt_same(keyword, "type/fraction");
  const double amount = by_count ? (double)pt_take_whole(args, "the number of atoms", 0, eligible)
                                 : pt_take_at_least(args, "a fraction", 0);
  const int32_t seed = (int32_t)pt_take_whole(args, "a seed", 1, INT32_MAX - 1);
  if (!by_count && amount > 1)
    PT_REJECT(args, "a fraction cannot be %g; give one from 0 to 1", amount);
  PT_PASS(args->status);
  if (!by_place)
    pt_pick_count(md, picked, (int64_t)(by_count ? amount : amount * (double)eligible),
                  (uint64_t)seed);
  for (int64_t i = 0; i < atoms.count; i++) {
    pt_stream_of_numbers stream = pt_stream_at(seed, atoms.position[i]);
    if (picked[i] && (!by_place || pt_draw(&stream) <= amount)) atoms.identity[i].type = type;
  }
  return PT_OK;
}

static pt_status assign(const pt_md *md, const pt_property *property, int64_t atom, double value) {
  const pt_view atoms = pt_view_of(&md->store);
  const bool is_type = property->source == PT_OF_TYPE;
  if (pt_property_is_whole(property) &&
      !(value >= is_type && value < (is_type ? md->types + 1 : 0x1p53)))
    return PT_FAIL(PT_ERR_INPUT, "%s cannot be %g; correct it", property->name, value);
  if (is_type) atoms.identity[atom].type = (int32_t)value;
  else if (property->source == PT_OF_MOLECULE) atoms.molecule[atom] = (int64_t)value;
  else if (property->source == PT_OF_CHARGE) atoms.charge[atom] = value;
  else
    (property->source == PT_OF_POSITION ? atoms.position : atoms.velocity)[atom]
        .at[property->axis] = value;
  return PT_OK;
}

static pt_status set_values(pt_md *md, pt_args *args, const char *keyword, const bool *picked) {
  const pt_property *property = pt_find_property(pt_same(keyword, "charge") ? "q" : keyword);
  pt_name formula;
  pt_list values = {0};
  if (property->source == PT_OF_TYPE && !pt_is_reference(pt_peek(args)))
    snprintf(formula.text, sizeof formula.text, "%d", pt_take_atom_type(md, args));
  else formula = pt_take_name(args);
  PT_PASS(args->status);
  PT_PASS(pt_need_property(md, property));
  pt_status status = pt_list_formula(md, formula.text, 1, &values);
  for (int64_t i = 0; i < values.count && status == PT_OK; i++)
    if (picked[i]) status = assign(md, property, i, ((const double *)values.items)[i]);
  pt_list_free(&values);
  md->changes++;
  return pt_agree(md->ctx, status);
}

static pt_status run_set(pt_md *md, pt_args *args) {
  const int64_t count = md->store.atoms.count;
  bool *picked = NULL; /* and then a copy */
  pt_status status = pt_agree(md->ctx, PT_NEW(picked, 2 * count));
  if (status == PT_OK) status = pick(md, args, picked);
  while (status == PT_OK && pt_more(args)) {
    const char *keyword = pt_take_text(args, "a keyword");
    memcpy(picked + count, picked, (size_t)count * sizeof *picked);
    status = strchr(keyword, '/') ? set_some_types(md, args, keyword, picked + count)
                                  : set_values(md, args, keyword, picked);
  }
  pt_free(picked);
  return status;
}

const pt_command PT_SET_COMMANDS[] = {
    {"set",
     "atom|type|mol|group|region $WHICH { type $TYPE | mol|charge|x|y|z|vx|vy|vz ~VALUE | "
     "type/subset|type/ratio|type/fraction $TYPE #AMOUNT %SEED }",
     PT_AFTER_BOX, run_set, .only_moves_atoms = true},
    {0}};
