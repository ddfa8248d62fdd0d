#include "md/triplets/table.h"

#include "base/number.h"
#include "md/formats/potential_file.h"
#include "md/md.h"

enum { MOST_ELEMENTS = 32 };

typedef struct {
  int count;
  pt_name names[MOST_ELEMENTS]; /* those that the script uses */
  int *elements;                /* by type */
  double *entries;              /* a negative squared cutoff marks one that is missing */
} potential;

void pt_triplets_release(void *files) {
  potential *all = files;
  pt_free(all->elements);
  pt_free(all->entries);
  pt_free(all);
}

static int triples_of(const potential *all) { return all->count * all->count * all->count; }

static int find_element(const potential *all, pt_span name) {
  int k = 0;
  while (k < all->count &&
         ((int64_t)strlen(all->names[k].text) != pt_span_length(name) ||
          memcmp(all->names[k].text, name.begin, strlen(all->names[k].text)) != 0))
    k++;
  return k;
}

static pt_status take_elements(const pt_md *md, pt_args *args, potential *all) {
  PT_PASS(PT_NEW(all->elements, md->types + 1));
  for (int type = 1; type <= md->types; type++) {
    const char *name = pt_take_text(args, "an element for each atom type");
    all->elements[type] = find_element(all, pt_span_of(name));
    if (pt_same(name, "NULL")) PT_REJECT(args, "a type cannot be NULL; name its element");
    if (all->elements[type] == MOST_ELEMENTS)
      PT_REJECT(args, "there are over %d elements; name fewer", MOST_ELEMENTS);
    PT_PASS(args->status);
    if (all->elements[type] == all->count)
      snprintf(all->names[all->count++].text, sizeof(pt_name), "%s", name);
  }
  PT_PASS(pt_finish(args));
  const int64_t values = md->pair.style->form->values;
  PT_PASS(PT_NEW(all->entries, triples_of(all) * values));
  for (int k = 0; k < triples_of(all); k++) all->entries[k * values] = -1;
  return PT_OK;
}

/* An entry may take several lines. The word is empty at the end of the file. */
static pt_status next_word(pt_shared_file *text, pt_span *line, pt_span *word) {
  while (line->begin && pt_span_length(*word = pt_take_word(line)) == 0) {
    PT_PASS(pt_shared_line(text, line));
    if (line->begin) pt_take_comment(line);
  }
  return PT_OK;
}

static pt_status read_numbers(pt_shared_file *text, pt_span *line, int count, double *numbers) {
  for (int k = 0; k < count; k++) {
    pt_span word = {0};
    PT_PASS(next_word(text, line, &word));
    if (!line->begin)
      return PT_REFUSE_SHARED(
          text, "the file ends within an entry; check that it is whole, and of this pair style");
    if (!pt_take_real(&(pt_span){word.begin, word.end}, &numbers[k]) || !isfinite(numbers[k]))
      return PT_REFUSE_SHARED(
          text,
          "found " PT_QUOTE
          " among an entry's %d numbers; check that the file is of this pair style",
          PT_QUOTED(word), count);
  }
  pt_skip_blanks(line);
  if (line->begin == line->end) return PT_OK;
  return PT_REFUSE_SHARED(
      text, PT_QUOTE " follows an entry's %d numbers; check that the file is of this pair style",
      PT_QUOTED(*line), count);
}

static pt_status read_entry(const pt_triplet_form *form, pt_shared_file *text, pt_span *line,
                            double energy_unit, potential *all) {
  double numbers[PT_MOST_TRIPLET_NUMBERS];
  int64_t triple = 0;
  bool is_used = true;
  for (int k = 0; k < 3; k++) {
    pt_span word = {0};
    PT_PASS(next_word(text, line, &word));
    if (!line->begin && k == 0) return PT_OK;
    const int element = find_element(all, word);
    is_used &= element < all->count;
    triple = triple * all->count + element;
  }
  PT_PASS(read_numbers(text, line, form->numbers, numbers));
  if (!is_used) return PT_OK;
  double *entry = all->entries + triple * form->values;
  if (*entry >= 0) return PT_REFUSE_SHARED(text, "these elements have an entry already; keep one");
  if (form->derive(numbers, energy_unit, entry) && *entry < 1e100) return PT_OK;
  return PT_REFUSE_SHARED(text, "this entry has a number out of its range; correct it");
}

static pt_status parse(pt_md *md, pt_shared_file *text, void *result) {
  const pt_triplet_form *form = md->pair.style->form;
  potential *all = result;
  const int n = all->count;
  pt_span line;
  double energy_unit = 1;
  PT_PASS(pt_shared_line(text, &line));
  PT_PASS(pt_energy_unit_of(md, text, line, &energy_unit));
  if (line.begin) pt_take_comment(&line);
  while (line.begin) PT_PASS(read_entry(form, text, &line, energy_unit, all));
  for (int k = 0; k < triples_of(all); k++)
    if (all->entries[(int64_t)k * form->values] < 0)
      return PT_REFUSE(text->path, 0, "there is no entry for %s %s %s; name elements that it has",
                       all->names[k / n / n].text, all->names[k / n % n].text,
                       all->names[k % n].text);
  return PT_OK;
}

static bool differ(const pt_triplet_form *form, const potential *all, int64_t first, int64_t second,
                   unsigned which) {
  for (int k = 0; k < form->values; k++) {
    const double a = all->entries[first * form->values + k],
                 b = all->entries[second * form->values + k];
    if (which >> k & 1 && fabs(a - b) > 1e-4 * fmax(fabs(a), fabs(b))) return true;
  }
  return false;
}

/* lmp takes one or the other, by the atoms' ids and order. Published files differ by rounding. */
static void warn_of_asymmetry(const pt_md *md, const char *path, const potential *all) {
  const pt_triplet_form *form = md->pair.style->form;
  const int n = all->count;
  for (int triple = 0; triple < triples_of(all); triple++) {
    const int i = triple / n / n, j = triple / n % n, k = triple % n;
    const int mirror = j == k ? (j * n + i) * n + i : (i * n + k) * n + j;
    if (!differ(form, all, triple, mirror, j == k ? form->of_bonds : form->of_angles)) continue;
    pt_console_warn(md,
                    "%s: the entries for %s %s %s and %s %s %s disagree about one term, so forces "
                    "will not be lmp's, which depend on the atoms' order",
                    path, all->names[i].text, all->names[j].text, all->names[k].text,
                    all->names[mirror / n / n].text, all->names[mirror / n % n].text,
                    all->names[mirror % n].text);
    return;
  }
}

pt_status pt_triplets_read(pt_md *md, pt_args *args) {
  const char *name = pt_take_joint_file(md, args);
  potential *all = NULL;
  PT_PASS(args->status);
  pt_status status = PT_NEW(all, 1);
  status = pt_agree(md->ctx, status == PT_OK ? take_elements(md, args, all) : status);
  if (status == PT_OK) status = pt_read_potential(md, name, parse, all);
  if (status == PT_OK) warn_of_asymmetry(md, name, all);
  potential *spare = status == PT_OK ? md->pair.files : all;
  if (spare) pt_triplets_release(spare);
  if (status == PT_OK) md->pair.files = all;
  return status;
}

pt_status pt_triplets_tabulate(const pt_md *md, pt_pair_tables *tables) {
  const potential *all = md->pair.files;
  if (!all)
    return PT_FAIL(PT_ERR_INPUT, "pair style %s has no potential file; add a pair_coeff",
                   md->pair.style->name);
  const int64_t values = md->pair.style->form->values, count = triples_of(all) * values;
  tables->tables.count = 0;
  double *entries = pt_list_extend(&tables->tables, count, sizeof *entries), cutoff2 = 0;
  if (!entries) return PT_ERR_MEMORY;
  memcpy(entries, all->entries, (size_t)count * sizeof *entries);
  for (int64_t k = 0; k < count; k += values) cutoff2 = fmax(cutoff2, entries[k]);
  pt_triplet_coefficients *out = tables->coefficients;
  for (int kind = 0; kind < md->types * md->types; kind++)
    out[kind] = (pt_triplet_coefficients){cutoff2, all->elements[kind / md->types + 1], all->count};
  return PT_OK;
}
