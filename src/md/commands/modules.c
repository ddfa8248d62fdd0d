/* The commands for fixes and computes. */
#include "md/commands/command.h"
#include "md/modules/thermometer.h"
#include "md/script/words.h"

static bool is_for_fix(const pt_args *args) { return strstr(args->words[0], "fix"); }

static const pt_module_style *find_style(const pt_args *args, const char *name) {
  return is_for_fix(args) ? pt_find_fix_style(name) : pt_find_compute_style(name);
}

static pt_status check_module(pt_args *args) {
  args->next = 3;
  if (!pt_more(args)) return PT_OK;
  const pt_name name = pt_take_style(args);
  const pt_module_style *style = find_style(args, name.text);
  return style ? pt_match_usage(args, style->usage) : pt_no_such_style(args->words[0], name.text);
}

static pt_status run_module(pt_md *md, pt_args *args) {
  pt_module model = {.id = pt_take_name(args)};
  model.group = pt_take_group(md, args);
  model.style = find_style(args, pt_take_style(args).text);
  PT_PASS(args->status);
  return pt_add_module(md, is_for_fix(args), model, args);
}

static pt_status run_removal(pt_md *md, pt_args *args) {
  pt_module *module = NULL;
  PT_PASS(pt_need_module(md, is_for_fix(args), pt_peek(args), &module));
  pt_remove_module(md, is_for_fix(args), pt_peek(args));
  return PT_OK;
}

static pt_status run_fix_modify(pt_md *md, pt_args *args) {
  pt_module *fix = NULL;
  pt_thermometer *meter = NULL;
  PT_PASS(pt_need_module(md, true, pt_peek(args), &fix));
  const bool counts_energy = pt_switch_or(args, "energy", fix->counts_energy);
  if (counts_energy && !fix->style->has_energy)
    return PT_FAIL(PT_ERR_INPUT, "fix %s has no potential energy; leave out 'energy yes'",
                   fix->style->name);
  fix->counts_energy = counts_energy;
  if (!pt_seek(args, "temp")) return PT_OK;
  if (!fix->style->is_thermostat)
    return PT_FAIL(PT_ERR_INPUT, "fix %s uses no temperature; leave out 'temp'", fix->style->name);
  PT_PASS(pt_find_thermometer(md, pt_peek(args), &meter));
  fix->thermometer = meter->module.id;
  for (int64_t k = md->computes.count - 1; k >= 0; k--) {
    pt_module *helper = pt_module_at(&md->computes, k);
    if (helper->owner == fix && *helper->thermometer.text) helper->thermometer = fix->thermometer;
  }
  return PT_OK;
}

/* As in lmp, only a temperature takes notice. */
static pt_status run_compute_modify(pt_md *md, pt_args *args) {
  pt_module *compute = NULL;
  PT_PASS(pt_need_module(md, false, pt_peek(args), &compute));
  if (!compute->style->is_thermometer) return PT_OK;
  pt_thermometer *meter = (pt_thermometer *)compute;
  meter->bound = pt_at_least_or(args, "extra/dof", 0, meter->bound);
  meter->recounts = pt_switch_or(args, "dynamic/dof", meter->recounts);
  return args->status;
}

static pt_status rehearse_fix(pt_md *md, pt_args *args) {
  if (args->count > 5 && pt_same(args->words[3], "print"))
    PT_PASS(pt_agree(md->ctx, pt_check_uses(args->words[5])));
  return pt_foresee_output(md, pt_text_or(args, "append", ""), true);
}

const pt_command PT_MODULE_COMMANDS[] = {
    {"fix", "$ID $GROUP $STYLE ...", PT_AFTER_BOX, run_module, check_module, rehearse_fix},
    {"compute", "$ID $GROUP $STYLE ...", PT_ANY_TIME, run_module, check_module},
    {"unfix", "$ID", PT_ANY_TIME, run_removal},
    {"uncompute", "$ID", PT_ANY_TIME, run_removal},
    {"compute_modify", "$ID { extra/dof #N | dynamic/dof ?yes/no }", PT_ANY_TIME,
     run_compute_modify},
    {"fix_modify", "$ID { temp $ID | energy ?yes/no }", PT_ANY_TIME, run_fix_modify},
    {0}};
