#include "io/table.h"

#include <string.h>

#include "base/number.h"

static bool separates(char c, char separator) {
  return c == separator || (c == '\t' && separator == ' ');
}

/* Copies a field without its quotes, and gives the end of the copy; NULL if a quote stays open. */
static char *take_field(pt_span *line, char separator, char *copy) {
  const bool is_quoted = line->begin < line->end && *line->begin == '"';
  bool is_open = false;
  for (; line->begin < line->end && (is_open || !separates(*line->begin, separator));
       line->begin++) {
    if (!is_quoted || *line->begin != '"') *copy++ = *line->begin;
    else if (is_open && line->begin + 1 < line->end && line->begin[1] == '"')
      *copy++ = *line->begin++;
    else is_open = !is_open;
  }
  *copy = '\0';
  return is_open ? NULL : copy + 1;
}

static pt_status split(pt_table *table, pt_span line, bool skips_empty) {
  table->text.count = table->split.count = 0;
  char *copy = pt_list_extend(&table->text, pt_span_length(line) + 1, 1);
  if (!copy) return PT_ERR_MEMORY;
  for (;; line.begin++) {
    const char *field = copy, *begin = line.begin;
    copy = take_field(&line, table->separator, copy);
    if (!copy) return PT_REFUSE_LINE(&table->reader, "a quote is not closed; close it");
    if (line.begin > begin || !skips_empty)
      PT_PASS(pt_list_append(&table->split, (const void *)&field, sizeof field));
    if (line.begin == line.end) return PT_OK;
  }
}

static pt_status next_line(pt_table *table, pt_span *line) {
  do PT_PASS(pt_reader_line(&table->reader, line));
  while (line->begin && pt_span_length(pt_span_field(*line, 0, pt_span_length(*line))) == 0);
  return PT_OK;
}

pt_status pt_table_open(pt_table *table, pt_arena *arena, const char *path, char separator) {
  pt_span line;
  table->separator = separator;
  PT_PASS(pt_reader_open(&table->reader, path));
  PT_PASS(next_line(table, &line));
  if (!line.begin)
    return PT_REFUSE(path, 0, "the file is empty; give a table with a line of column names");
  PT_PASS(split(table, line, separator == ' '));
  PT_PASS(PT_TAKE(arena, table->names, table->split.count));
  for (; table->columns < table->split.count; table->columns++) {
    const char *name = ((const char **)table->split.items)[table->columns];
    if (pt_table_find(table, name) >= 0)
      return PT_REFUSE_LINE(&table->reader, "there are two columns '%.40s'; remove one", name);
    PT_PASS(PT_PRINT(arena, table->names[table->columns], "%s", name));
  }
  return PT_OK;
}

void pt_table_close(pt_table *table) {
  pt_reader_close(&table->reader);
  pt_list_free(&table->text);
  pt_list_free(&table->split);
}

/* Two spaces may stand around an empty field, or only align the columns. */
pt_status pt_table_next(pt_table *table) {
  pt_span line;
  table->fields = NULL;
  PT_PASS(next_line(table, &line));
  if (!line.begin) return PT_OK;
  PT_PASS(split(table, line, false));
  if (table->split.count != table->columns && table->separator == ' ')
    PT_PASS(split(table, line, true));
  if (table->split.count != table->columns)
    return PT_REFUSE_LINE(&table->reader,
                          "the row has %" PRId64 " fields; give one for each of the %d columns",
                          table->split.count, table->columns);
  table->fields = (const char **)table->split.items;
  return PT_OK;
}

int pt_table_find(const pt_table *table, const char *name) {
  for (int k = 0; k < table->columns; k++)
    if (strcmp(table->names[k], name) == 0) return k;
  return -1;
}

pt_status pt_table_need(const pt_table *table, const char *name, int *column) {
  *column = pt_table_find(table, name);
  return *column >= 0
             ? PT_OK
             : PT_REFUSE_LINE(&table->reader,
                              "there is no column '%s'; add it, or check the separator", name);
}

pt_status pt_table_real(const pt_table *table, int column, double *value) {
  if (pt_parse_finite(table->fields[column], value)) return PT_OK;
  return PT_REFUSE_LINE(&table->reader, "%s is '%.40s'; give a finite number", table->names[column],
                        table->fields[column]);
}
