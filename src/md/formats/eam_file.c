#include "md/formats/eam_file.h"

#include "base/number.h"
#include "md/formats/potential_file.h"
#include "md/md.h"

enum { MOST_ELEMENTS = 128, MOST_VALUES = 1 << 27 };

static int64_t sources_of(const pt_eam_file *file) {
  return file->format == PT_EAM_FINNIS_SINCLAIR ? file->count : 1;
}

static int64_t pairs_of(const pt_eam_file *file) {
  return (int64_t)file->count * (file->count + 1) / 2;
}

pt_status pt_eam_file_allocate(pt_eam_file *file) {
  PT_PASS(PT_NEW(file->embeddings, (int64_t)file->count * file->density.count));
  PT_PASS(PT_NEW(file->densities, file->count * sources_of(file) * file->r.count));
  return PT_NEW(file->pairs, pairs_of(file) * file->r.count);
}

void pt_eam_file_destroy(pt_eam_file *file) {
  pt_free(file->elements);
  pt_free(file->embeddings);
  pt_free(file->densities);
  pt_free(file->pairs);
}

/* The next line with anything but a comment. */
static pt_status next_line(pt_shared_file *text, const char *expected, pt_span *line) {
  do {
    PT_PASS(pt_shared_line(text, line));
    if (!line->begin)
      return PT_REFUSE_SHARED(
          text, "the file ends before %s; check that it is whole, and of this pair style",
          expected);
    pt_take_comment(line);
    pt_skip_blanks(line);
  } while (line->begin == line->end);
  return PT_OK;
}

/* A table starts on a new line. As in lmp, the rest of its last line does not count. */
static pt_status read_table(pt_shared_file *text, double *values, int count, double factor) {
  pt_span line = {0};
  for (int k = 0; k < count; k++) {
    pt_skip_blanks(&line);
    if (line.begin == line.end) PT_PASS(next_line(text, "the end of a table", &line));
    const pt_span word = pt_take_word(&line);
    if (!pt_take_real(&(pt_span){word.begin, word.end}, &values[k]) || !isfinite(values[k]))
      return PT_REFUSE_SHARED(text,
                              "found " PT_QUOTE " in a table of numbers; check the file, and "
                              "that it is of this pair style",
                              PT_QUOTED(word));
    values[k] *= factor;
  }
  return PT_OK;
}

static pt_status read_mass(pt_shared_file *text, pt_eam_element *element) {
  pt_span line;
  PT_PASS(next_line(text, "an element's mass", &line));
  double number = 0;
  if (pt_take_real(&line, &number) && pt_take_real(&line, &element->mass) && element->mass > 0 &&
      isfinite(element->mass))
    return PT_OK;
  return PT_REFUSE_SHARED(
      text,
      "expected an atomic number and a positive mass; check that the file is of this pair style");
}

static pt_status read_names(pt_shared_file *text, pt_eam_file *file) {
  pt_span line;
  int64_t count = 0;
  for (int comment = 0; comment < 2; comment++) PT_PASS(pt_shared_line(text, &line));
  PT_PASS(next_line(text, "the list of elements", &line));
  if (!pt_take_integer(&line, &count) || count < 1 || count > MOST_ELEMENTS)
    return PT_REFUSE_SHARED(
        text,
        "expected the number of elements, up to %d; check that the file is of this pair style",
        MOST_ELEMENTS);
  file->count = (int)count;
  PT_PASS(pt_agree(text->ctx, PT_NEW(file->elements, count)));
  for (int k = 0; k <= count; k++) {
    const pt_span name = pt_take_word(&line);
    if ((pt_span_length(name) == 0) != (k == count))
      return PT_REFUSE_SHARED(text, "the line does not name %d elements; correct it", file->count);
    if (k < count) snprintf(file->elements[k].name.text, sizeof(pt_name), "%.*s", PT_QUOTED(name));
  }
  return PT_OK;
}

static bool take_grid(pt_span *line, pt_eam_grid *grid) {
  int64_t count = 0;
  if (!pt_take_integer(line, &count) || count < 5 || count > MOST_VALUES) return false;
  grid->count = (int)count;
  return pt_take_real(line, &grid->step) && grid->step > 1e-100 && grid->step < 1e100;
}

static pt_status read_grids(pt_shared_file *text, pt_eam_file *file) {
  pt_span line;
  PT_PASS(next_line(text, "the sizes of its tables", &line));
  if (!take_grid(&line, &file->density) || !take_grid(&line, &file->r) ||
      !pt_take_real(&line, &file->cutoff) || !(file->cutoff > 0 && file->cutoff < 1e100))
    return PT_REFUSE_SHARED(text, "expected Nrho, drho, Nr, dr and the cutoff, all positive, with "
                                  "5 points or more; check that the file is of this pair style");
  if ((int64_t)file->count * file->density.count +
          (file->count * sources_of(file) + pairs_of(file)) * file->r.count >
      MOST_VALUES)
    return PT_REFUSE_SHARED(text, "the tables would have over %d values; check their sizes",
                            MOST_VALUES);
  file->most_density = (file->density.count - 1) * file->density.step;
  return pt_agree(text->ctx, pt_eam_file_allocate(file));
}

static pt_status read_single(pt_shared_file *text, pt_eam_file *file, double energy_unit) {
  file->count = 1;
  PT_PASS(pt_agree(text->ctx, PT_NEW(file->elements, 1)));
  PT_PASS(read_mass(text, file->elements));
  PT_PASS(read_grids(text, file));
  PT_PASS(read_table(text, file->embeddings, file->density.count, energy_unit));
  PT_PASS(read_table(text, file->pairs, file->r.count, sqrt(energy_unit)));
  return read_table(text, file->densities, file->r.count, 1);
}

static pt_status read_set(pt_shared_file *text, pt_eam_file *file, double energy_unit) {
  PT_PASS(read_names(text, file));
  PT_PASS(read_grids(text, file));
  const int64_t sources = sources_of(file);
  for (int64_t e = 0; e < file->count; e++) {
    PT_PASS(read_mass(text, &file->elements[e]));
    PT_PASS(read_table(text, file->embeddings + e * file->density.count, file->density.count,
                       energy_unit));
    for (int64_t k = e * sources; k < (e + 1) * sources; k++)
      PT_PASS(read_table(text, file->densities + k * file->r.count, file->r.count, 1));
  }
  for (int64_t k = 0; k < pairs_of(file); k++)
    PT_PASS(read_table(text, file->pairs + k * file->r.count, file->r.count, energy_unit));
  return PT_OK;
}

/* lmp does not look there, but numbers after the last table mean that some table is misread. */
static pt_status check_end(const pt_md *md, pt_shared_file *text) {
  pt_span line;
  double number;
  do {
    PT_PASS(pt_shared_line(text, &line));
    if (!line.begin) return PT_OK;
  } while (!pt_take_real(&line, &number));
  pt_console_warn(md, "%s:%" PRId64 ": numbers follow the last table; check the tables' sizes",
                  text->path, text->line);
  return PT_OK;
}

static pt_status parse(pt_md *md, pt_shared_file *text, void *result) {
  pt_eam_file *file = result;
  pt_span title;
  double energy_unit = 1;
  PT_PASS(pt_shared_line(text, &title));
  PT_PASS(pt_energy_unit_of(md, text, title, &energy_unit));
  PT_PASS((file->format == PT_EAM_SINGLE ? read_single : read_set)(text, file, energy_unit));
  return check_end(md, text);
}

pt_status pt_eam_file_read(pt_md *md, const char *name, pt_eam_format format, pt_eam_file *file) {
  file->format = format;
  return pt_read_potential(md, name, parse, file);
}
