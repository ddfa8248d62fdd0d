#include "md/output/columns.h"

#include <limits.h>

#include "md/modules/module.h"

enum { OWN, BY_KIND, BY_LINE };

pt_status pt_add_column(pt_list *columns, pt_column column) {
  if (columns->count == PT_MOST_COLUMNS)
    return PT_FAIL(PT_ERR_INPUT, "there are over %d columns; ask for fewer", PT_MOST_COLUMNS);
  if (column.keyword) snprintf(column.title, sizeof column.title, "%s", column.keyword->title);
  else if (column.property && !column.is_element)
    snprintf(column.title, sizeof column.title, "%s", column.property->name);
  else if (column.reference.kind)
    pt_reference_text(&column.reference, column.title, sizeof column.title);
  column.whole = column.keyword ? column.keyword->whole
                                : column.property && pt_property_is_whole(column.property);
  return PT_APPEND(columns, column);
}

pt_status pt_take_referring_columns(const pt_md *md, pt_args *args, pt_wildcard over,
                                    pt_list *columns) {
  pt_list references = {0};
  pt_status status = pt_take_references(md, args, over, &references);
  for (int64_t k = 0; k < references.count && status == PT_OK; k++)
    status =
        pt_add_column(columns, (pt_column){.reference = ((pt_reference *)references.items)[k]});
  pt_list_free(&references);
  return status;
}

pt_status pt_take_atom_columns(const pt_md *md, pt_args *args, pt_list *columns) {
  const pt_property *property = pt_find_property(pt_peek(args));
  if (property) {
    args->next++;
    PT_PASS(pt_need_property(md, property));
    return pt_add_column(columns, (pt_column){.property = property});
  }
  PT_PASS(pt_take_referring_columns(md, args, PT_OVER_ATOM_COLUMNS, columns));
  const pt_reference *last = &((const pt_column *)columns->items)[columns->count - 1].reference;
  pt_module *module = NULL;
  if (last->kind == 'v') return PT_OK;
  PT_PASS(pt_need_module(md, last->kind == 'f', last->id.text, &module));
  const bool fits = module->has_atom_values && !last->indices[1] &&
                    last->indices[0] <= module->atom_columns &&
                    (last->indices[0] || !module->atom_columns);
  return fits ? PT_OK : pt_reference_lacks(last, "a value for each atom");
}

pt_status pt_take_all_atom_columns(const pt_md *md, pt_args *args, pt_list *columns) {
  while (pt_more(args)) PT_PASS(pt_take_atom_columns(md, args, columns));
  return args->status;
}

static const char *past_digits(const char *text) {
  return text + pt_min((int64_t)strspn(text, "0123456789"), 2);
}

/* A script's format reaches the C library only if it has one conversion, of the right kind. The
 * type in an xyz file is a string to lmp, so a whole number takes %s too. */
pt_status pt_read_format(pt_span given, bool whole, const char *what, pt_format *format) {
  pt_format raw;
  snprintf(raw.text, sizeof raw.text, "%.*s", (int)pt_span_length(given), given.begin);
  const char *percent = strchr(raw.text, '%'), *size = "";
  if (percent) size = past_digits(percent + 1 + strspn(percent + 1, whole ? "-+ 0" : "-+ #0"));
  if (*size == '.') size = past_digits(size + 1);
  const char *letter = size + pt_min((int64_t)strspn(size, "l"), 2);
  if (!*letter || !strchr(whole ? "dis" : "eEfFgG", *letter) || strchr(letter, '%') ||
      pt_span_length(given) + 4 > (int64_t)sizeof raw.text)
    return PT_FAIL(PT_ERR_INPUT, "the format " PT_QUOTE " does not fit %s; give one such as %s",
                   PT_QUOTED(given), what, whole ? "%8d" : "%20.15g");
  snprintf(format->text, sizeof format->text, "%.*s%s%s", (int)(size - raw.text), raw.text,
           whole ? PRId64 : (char[]){*letter, '\0'}, letter + 1);
  return PT_OK;
}

static pt_status set_format(pt_column *column, int level, pt_span given) {
  char what[sizeof column->title + 16];
  snprintf(what, sizeof what, "the column %s", column->title);
  return pt_read_format(given, column->whole, what, &column->formats[level]);
}

pt_status pt_take_format(pt_args *args, pt_list *columns) {
  pt_column *all = columns->items;
  if (pt_take_if(args, "none")) {
    for (int64_t k = 0; k < columns->count; k++) memset(all[k].formats, 0, sizeof all[k].formats);
    return PT_OK;
  }
  const bool line = pt_take_if(args, "line"), whole = !line && pt_take_if(args, "int");
  const bool by_kind = whole || (!line && pt_take_if(args, "float"));
  const int64_t number = line || by_kind ? 0 : pt_take_whole(args, "a column", 1, columns->count);
  pt_span text = pt_span_of(pt_take_text(args, "a format"));
  PT_PASS(args->status);
  if (number) return set_format(&all[number - 1], OWN, text);
  for (int64_t k = 0; k < columns->count; k++) {
    if (line) PT_PASS(set_format(&all[k], BY_LINE, pt_take_word(&text)));
    else if (all[k].whole == whole) PT_PASS(set_format(&all[k], BY_KIND, text));
  }
  return PT_OK;
}

int pt_print_cell(const pt_column *column, const char *otherwise, double value, char *text) {
  const char *format = otherwise;
  for (int level = BY_LINE; level >= OWN; level--)
    if (*column->formats[level].text) format = column->formats[level].text;
  const int length = column->whole ? snprintf(text, PT_LONGEST_CELL + 1, format, (int64_t)value)
                                   : snprintf(text, PT_LONGEST_CELL + 1, format, value);
  return (int)pt_min(length, PT_LONGEST_CELL);
}

pt_status pt_check_text_file(const char *path, bool may_be_gzipped) {
  static const char *const ENDINGS[] = {".gz",   ".bz2", ".xz",        ".zst",  ".lz4",
                                        ".lzma", ".bin", ".lammpsbin", ".mpiio"};
  const char *ending = strrchr(path, '.');
  for (size_t k = may_be_gzipped; k < PT_COUNT_OF(ENDINGS) && ending; k++)
    if (pt_same(ending, ENDINGS[k]))
      return PT_FAIL(PT_ERR_INPUT, "a file that ends in %s is not supported; leave that off '%s'",
                     ending, path);
  if (!strchr(path, '%')) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "a file for each rank is not supported; leave the %% out of '%s'",
                 path);
}

pt_path pt_path_for_step(const pt_md *md, const char *pattern, int digits) {
  pt_path path;
  const char *star = strchr(pattern, '*');
  if (star)
    snprintf(path.text, sizeof path.text, "%.*s%0*" PRId64 "%s", (int)(star - pattern), pattern,
             digits, md->step, star + 1);
  else snprintf(path.text, sizeof path.text, "%s", pattern);
  return path;
}

typedef struct {
  int64_t next, count;
  pt_row_printer *print;
  void *state;
} cursor;

static size_t next_piece(void *argument, char *piece) {
  cursor *rows = argument;
  size_t length = 0;
  while (rows->next < rows->count &&
         length < PT_PIECE_BYTES - PT_MOST_COLUMNS * (PT_LONGEST_CELL + 2))
    length += (size_t)rows->print(rows->state, rows->next++, piece + length);
  return length;
}

pt_status pt_write_rows(pt_context *ctx, const pt_journal *file, int64_t count,
                        pt_row_printer *print, void *state) {
  return pt_journal_gather(ctx, file, next_piece, &(cursor){0, count, print, state});
}
