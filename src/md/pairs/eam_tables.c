#include "md/pairs/eam_tables.h"

#include <string.h>

#include "md/formats/eam_file.h"
#include "md/formats/potential_file.h"
#include "md/md.h"
#include "md/pairs/eam.h"

#define HARTREE_BOHR (27.2 * 0.529) /* as rounded in the files with one element */

typedef struct {
  pt_list files; /* of pt_eam_file: one for each element, or one for all */
  int *elements; /* by type, counted from 1; 0 while there is none */
} potential;

void pt_eam_release(void *files) {
  potential *all = files;
  for (int64_t k = 0; k < all->files.count; k++)
    pt_eam_file_destroy((pt_eam_file *)all->files.items + k);
  pt_list_free(&all->files);
  pt_free(all->elements);
  pt_free(all);
}

static pt_status keep_file(pt_md *md, const pt_eam_file *file) {
  potential *all = md->pair.files;
  if (!all) PT_PASS(PT_NEW(all, 1));
  md->pair.files = all;
  if (!all->elements) PT_PASS(PT_NEW(all->elements, md->types + 1));
  return PT_APPEND(&all->files, *file);
}

static pt_status add_file(pt_md *md, const char *name, pt_eam_format format) {
  pt_eam_file file = {0};
  pt_status status = pt_eam_file_read(md, name, format, &file);
  if (status == PT_OK) status = keep_file(md, &file);
  if (status != PT_OK) pt_eam_file_destroy(&file);
  return pt_agree(md->ctx, status);
}

pt_status pt_eam_assign_single(pt_md *md, pt_args *args) {
  const pt_range first = pt_take_atom_types(md, args), second = pt_take_atom_types(md, args);
  const char *name = pt_take_text(args, "a potential file");
  const int from = (int)pt_max(first.first, second.first),
            to = (int)pt_min(first.last, second.last);
  PT_PASS(pt_finish(args));
  if (from > to)
    return PT_FAIL(PT_ERR_INPUT, "an eam file is for one type; name the same type twice");
  PT_PASS(add_file(md, name, PT_EAM_SINGLE));
  const potential *all = md->pair.files;
  for (int type = from; type <= to; type++) {
    all->elements[type] = (int)all->files.count;
    md->masses[type] =
        ((const pt_eam_file *)all->files.items)[all->files.count - 1].elements[0].mass;
  }
  return PT_OK;
}

static pt_status assign_elements(pt_md *md, pt_args *args, pt_eam_format format) {
  const char *name = pt_take_joint_file(md, args);
  PT_PASS(args->status);
  if (md->pair.files) pt_eam_release(md->pair.files);
  md->pair.files = NULL;
  PT_PASS(add_file(md, name, format));
  const potential *all = md->pair.files;
  const pt_eam_file *file = all->files.items;
  for (int type = 1; type <= md->types; type++) {
    const char *element = pt_take_text(args, "an element for each atom type");
    int k = 0;
    while (k < file->count && strcmp(element, file->elements[k].name.text) != 0) k++;
    PT_PASS(args->status);
    if (k == file->count)
      return PT_FAIL(PT_ERR_INPUT, "%s has no element '%.40s'; name one that it lists", name,
                     element);
    all->elements[type] = k + 1;
    md->masses[type] = file->elements[k].mass;
  }
  return pt_finish(args);
}

pt_status pt_eam_assign_alloy(pt_md *md, pt_args *args) {
  return assign_elements(md, args, PT_EAM_ALLOY);
}

pt_status pt_eam_assign_finnis_sinclair(pt_md *md, pt_args *args) {
  return assign_elements(md, args, PT_EAM_FINNIS_SINCLAIR);
}

static double slope_at(const double *f, int count, int k) {
  if (k == 0) return f[1] - f[0];
  if (k == count - 1) return f[k] - f[k - 1];
  if (k == 1 || k == count - 2) return 0.5 * (f[k + 1] - f[k - 1]);
  return ((f[k - 2] - f[k + 2]) + 8 * (f[k + 1] - f[k - 1])) / 12;
}

/* Appends the cubic Hermite curve through the values. */
static pt_status add_table(pt_list *tables, const double *f, int count) {
  double *row = pt_list_extend(tables, 4 * (int64_t)(count - 1), sizeof *row);
  if (!row) return PT_ERR_MEMORY;
  for (int k = 0; k < count - 1; k++, row += 4) {
    const double rise = f[k + 1] - f[k], left = slope_at(f, count, k),
                 right = slope_at(f, count, k + 1);
    row[0] = left + right - 2 * rise;
    row[1] = 3 * rise - 2 * left - right;
    row[2] = left;
    row[3] = f[k];
  }
  return PT_OK;
}

/* The tables follow each other: embeddings, densities, and pairs as a lower triangle. */
static pt_status tabulate_file(const pt_md *md, const pt_eam_file *file, pt_pair_tables *tables) {
  const potential *all = md->pair.files;
  const int n = file->count, sources = file->format == PT_EAM_FINNIS_SINCLAIR ? n : 1;
  const int64_t points = file->r.count;
  for (int e = 0; e < n; e++)
    PT_PASS(add_table(&tables->tables, file->embeddings + (int64_t)e * file->density.count,
                      file->density.count));
  const int densities = (int)tables->tables.count, length = 4 * (file->r.count - 1);
  for (int k = 0; k < n * sources; k++)
    PT_PASS(add_table(&tables->tables, file->densities + k * points, file->r.count));
  const int pairs = (int)tables->tables.count;
  for (int k = 0; k < n * (n + 1) / 2; k++)
    PT_PASS(add_table(&tables->tables, file->pairs + k * points, file->r.count));

  pt_eam_coefficients *out = tables->coefficients;
  for (int kind = 0; kind < md->types * md->types; kind++) {
    const int a = all->elements[kind / md->types + 1] - 1,
              b = all->elements[kind % md->types + 1] - 1;
    const int high = a > b ? a : b, low = a + b - high;
    out[kind] = (pt_eam_coefficients){.cutoff2 = file->cutoff * file->cutoff,
                                      .per_r = 1 / file->r.step,
                                      .last_r = file->r.count - 2,
                                      .per_density = 1 / file->density.step,
                                      .last_density = file->density.count - 2,
                                      .most_density = file->most_density,
                                      .at_first = densities + (b * sources + a % sources) * length,
                                      .at_second = densities + (a * sources + b % sources) * length,
                                      .pair = pairs + (high * (high + 1) / 2 + low) * length,
                                      .embedding = a * 4 * (file->density.count - 1)};
  }
  return PT_OK;
}

/* By the cubic through the four nearest values. */
static double resample(const double *f, pt_eam_grid grid, double x) {
  const double at = x / grid.step + 1;
  const int k = (int)fmax(fmin(floor(at), grid.count - 2), 2);
  const double p = fmin(at - k, 2);
  return -p * (p - 1) * (p - 2) / 6 * f[k - 2] + (p * p - 1) * (p - 2) / 2 * f[k - 1] -
         p * (p + 1) * (p - 2) / 2 * f[k] + p * (p * p - 1) / 6 * f[k + 1];
}

/* The coarsest step of the files in use, up to the furthest end. As in lmp, it stops one point
 * short, even with one file. */
static void choose_grids(const pt_md *md, pt_eam_file *joint) {
  const potential *all = md->pair.files;
  double most_r = 0;
  for (int type = 1; type <= md->types; type++) {
    const pt_eam_file *file = (const pt_eam_file *)all->files.items + all->elements[type] - 1;
    joint->cutoff = fmax(joint->cutoff, file->cutoff);
    joint->r.step = fmax(joint->r.step, file->r.step);
    joint->density.step = fmax(joint->density.step, file->density.step);
    joint->most_density = fmax(joint->most_density, file->most_density);
    most_r = fmax(most_r, (file->r.count - 1) * file->r.step);
  }
  joint->r.count = (int)lround(most_r / joint->r.step);
  joint->density.count = (int)lround(joint->most_density / joint->density.step);
}

/* Files with one element hold an effective charge, from which every pair's energy follows. */
static pt_status join_files(const pt_md *md, pt_eam_file *joint) {
  const potential *all = md->pair.files;
  const pt_eam_file *files = all->files.items;
  *joint = (pt_eam_file){.format = PT_EAM_ALLOY, .count = (int)all->files.count};
  choose_grids(md, joint);
  PT_PASS(pt_eam_file_allocate(joint));
  double *embedding = joint->embeddings, *density = joint->densities, *pair = joint->pairs;
  for (const pt_eam_file *a = files; a < files + joint->count; a++) {
    for (int k = 0; k < joint->density.count; k++)
      *embedding++ = resample(a->embeddings, a->density, k * joint->density.step);
    for (int k = 0; k < joint->r.count; k++)
      *density++ = resample(a->densities, a->r, k * joint->r.step);
    for (const pt_eam_file *b = files; b <= a; b++)
      for (int k = 0; k < joint->r.count; k++)
        *pair++ = HARTREE_BOHR * resample(a->pairs, a->r, k * joint->r.step) *
                  resample(b->pairs, b->r, k * joint->r.step);
  }
  return PT_OK;
}

pt_status pt_eam_tabulate(const pt_md *md, pt_pair_tables *tables) {
  const potential *all = md->pair.files;
  for (int type = 1; type <= md->types; type++)
    if (!all || !all->elements || all->elements[type] == 0)
      return PT_FAIL(PT_ERR_INPUT, "atom type %d has no potential file; add a pair_coeff", type);
  const pt_eam_file *first = all->files.items;
  tables->tables.count = 0;
  if (first->format != PT_EAM_SINGLE) return tabulate_file(md, first, tables);
  pt_eam_file joint;
  pt_status status = join_files(md, &joint);
  if (status == PT_OK) status = tabulate_file(md, &joint, tables);
  pt_eam_file_destroy(&joint);
  return status;
}
