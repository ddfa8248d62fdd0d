/* <pseudo>, and the FSATOM file that it names. */
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "qmc/formats/reader.h"

typedef struct {
  pt_markup *markup; /* of the file, whose arena does not last */
  pt_arena *arena;   /* for the result */
  const pt_tree *grid;
  double scale; /* to hartree */
  bool is_times_r;
} semilocal;

static void read_channel(const semilocal *file, const pt_tree *vps, double charge,
                         qmc_channel *channel) {
  pt_markup *m = file->markup;
  const pt_tree *function = pt_markup_need(m, vps, "radfunc");
  const pt_tree *grid = pt_markup_only(m, function, "grid"),
                *data = pt_markup_need(m, function, "data");
  if (!grid) grid = file->grid ? file->grid : pt_markup_need(m, function, "grid");
  pt_markup_choice(m, pt_attribute(grid, "type"), "linear", 0);
  pt_markup_need_bohr(m, grid);
  const double first = pt_markup_not_negative(m, pt_markup_need(m, grid, "ri"), 0);
  const double last = pt_markup_positive(m, pt_markup_need(m, grid, "rf"), 1);
  const int64_t points = pt_markup_count(m, pt_markup_need(m, grid, "npts"), 4, 1 << 24, 4);
  if (grid && !(last > first + 1e-6))
    PT_MARKUP_REFUSE(m, grid, "the grid ends where it starts, or before; raise rf");
  double *values = NULL;
  if (!PT_MARKUP_TAKE(m, values, points)) return;
  pt_markup_numbers(m, data, points, values);
  const double step = (last - first) / (double)(points - 1);
  for (int64_t k = 0; k < points; k++)
    values[k] =
        file->scale * values[k] * (file->is_times_r ? 1 : first + (double)k * step) + charge;
  /* The tail of pure -Z/r needs no table, and without it the nearest image is soon enough. */
  int64_t kept = points;
  while (kept > 4 && fabs(values[kept - 4]) < 1e-11 && fabs(values[kept - 1]) < 1e-11) kept--;
  channel->origin = first;
  PT_MARKUP_TRY(m,
                pt_qmc_cubic_through(file->arena, values, (int32_t)kept, step, &channel->values));
}

static void read_channels(const semilocal *file, const pt_tree *all, qmc_species *species) {
  pt_markup *m = file->markup;
  PT_EACH_ELEMENT(vps, all, "vps") {
    const int l = pt_markup_choice(m, pt_markup_need(m, vps, "l"), "s p d f g h 0 1 2 3 4 5", 0) %
                  QMC_CHANNELS;
    if (species->channels[l].values.intervals)
      PT_MARKUP_REFUSE(m, vps, "this channel is given twice; keep one");
    species->cutoff =
        fmax(species->cutoff, pt_markup_not_negative(m, pt_markup_need(m, vps, "cutoff"), 0));
    read_channel(file, vps, species->charge, &species->channels[l]);
  }
}

static void choose_local(pt_markup *m, const pt_tree *all, const pt_tree *named,
                         qmc_species *species) {
  int64_t count = 0, l = 0;
  for (int k = 0; k < QMC_CHANNELS; k++)
    if (species->channels[k].values.intervals) count++, l = k;
  if (count != 1)
    l = pt_markup_count(m, named ? named : pt_markup_need(m, all, "l-local"), 0, QMC_CHANNELS - 1,
                        0);
  if (!species->channels[l].values.intervals)
    PT_MARKUP_REFUSE(m, named ? named : all,
                     "l-local is %" PRId64 ", which has no <vps>; name one that has", l);
  species->local = species->channels[l];
  species->channels[l] = (qmc_channel){0};
  for (int k = 0; k < QMC_CHANNELS; k++)
    if (species->channels[k].values.intervals) species->channel_end = k + 1;
}

static void read_file(semilocal *file, const pt_tree *root, const pt_tree *pseudo,
                      qmc_species *species) {
  pt_markup *m = file->markup;
  if (strcmp(root->name, "pseudo") != 0)
    PT_MARKUP_REFUSE(m, pseudo, "%s is no pseudopotential; name a file that starts with <pseudo>",
                     root->path);
  pt_markup_check(m, root,
                  (pt_vocabulary){"version noNamespaceSchemaLocation",
                                  "header grid semilocal pseudowave-functions"});
  const pt_tree *valence = pt_markup_need(m, pt_markup_need(m, root, "header"), "zval");
  if (valence && pt_markup_real(m, valence, 0) != species->charge)
    PT_MARKUP_REFUSE(m, pseudo, "%s has zval %s, but the group has the charge %g; make them agree",
                     root->path, valence->text, species->charge);
  const pt_tree *all = pt_markup_need(m, root, "semilocal");
  if (!all) return;
  pt_markup_check(
      m, all, (pt_vocabulary){"units format npots-down npots-up npots-so l-local nrule", "vps"});
  file->grid = pt_markup_only(m, root, "grid");
  file->scale = pt_markup_choice(m, pt_attribute(all, "units"), "hartree rydberg", 0) ? 0.5 : 1;
  file->is_times_r = pt_markup_choice(m, pt_attribute(all, "format"), "V r*V", 1);
  read_channels(file, all, species);
  choose_local(m, all, pt_attribute(pseudo, "l-local"), species);
  const int64_t usual = pt_markup_count(m, pt_attribute(all, "nrule"), 1, QMC_RULES, 4);
  pt_qmc_quadrature((int32_t)pt_markup_count(m, pt_attribute(pseudo, "nrule"), 1, QMC_RULES, usual),
                    &species->rule);
}

void pt_qmc_read_pseudopotential(qmc_reader *r, const pt_tree *pseudo, qmc_species *species) {
  pt_markup_refuse_flags(r->markup, pseudo, "disable_randomize_grid");
  pt_markup_check(
      r->markup, pseudo,
      (pt_vocabulary){"elementType symbol href format nrule l-local disable_randomize_grid"});
  pt_markup_choice(r->markup, pt_attribute(pseudo, "format"), "xml", 0);
  const char *path = pt_qmc_file_named(r->markup, pseudo);
  if (!path) return;
  pt_arena text = {0};
  pt_markup m = {&text, r->markup->log};
  pt_tree *root = NULL;
  if (PT_MARKUP_DO(&m, pt_read_xml(&text, path, &root)))
    read_file(&(semilocal){&m, r->markup->arena}, root, pseudo, species);
  pt_arena_free(&text);
  r->markup->status = m.status;
}
