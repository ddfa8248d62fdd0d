#include "neuro/formats/records.h"

#include <stdio.h>
#include <string.h>

#include "base/integers.h"
#include "base/number.h"
#include "io/table.h"

static const pt_value ABSENT = {NULL, NAN};

static pt_value value_of_text(const char *text, int64_t line) {
  pt_value value = {text, NAN, line};
  if (!*text || pt_is_one_of(text, "NULL NONE None null none nan NaN")) return ABSENT;
  if (pt_is_one_of(text, "True true False false")) value.number = text[1] == 'r';
  else if (!pt_parse_finite(text, &value.number)) value.number = NAN;
  return value;
}

static pt_status add_type(pt_arena *arena, const pt_table *file, int id_column, pt_list *types) {
  double id;
  PT_PASS(pt_table_real(file, id_column, &id));
  if (id != floor(id) || fabs(id) > 0x1p53)
    return PT_REFUSE_LINE(&file->reader, "the type's id is %g; give a whole number", id);
  pt_type type = {(int64_t)id, file->reader.line};
  PT_PASS(PT_TAKE(arena, type.values, file->columns));
  for (int c = 0; c < file->columns; c++) {
    const char *text;
    PT_PASS(PT_PRINT(arena, text, "%s", file->fields[c]));
    type.values[c] = value_of_text(text, type.line);
  }
  return PT_APPEND(types, type);
}

/* A table with a column `population` has rows for several. */
static pt_status read_types(pt_arena *arena, const char *path, pt_store *store) {
  pt_status status = PT_OK;
  pt_table file = {0};
  pt_list types = {0};
  int id_column;
  PT_TRY(pt_table_open(&file, arena, path, ' '));
  PT_TRY(pt_table_need(&file, *store->what == 'n' ? "node_type_id" : "edge_type_id", &id_column));
  const int population = pt_table_find(&file, "population");
  while ((status = pt_table_next(&file)) == PT_OK && file.fields)
    if (population < 0 || !pt_is_given(value_of_text(file.fields[population], 0)) ||
        strcmp(file.fields[population], store->name) == 0)
      PT_TRY(add_type(arena, &file, id_column, &types));
  PT_TRY(status);
  pt_list_sort(&types, sizeof(pt_type), pt_compare_int64);
  store->table = (pt_type_table){path, file.columns, file.names, types.count};
  PT_TRY(PT_TAKE(arena, store->table.types, types.count));
  for (int64_t k = 0; k < types.count; k++) {
    const pt_type *type = (const pt_type *)types.items + k;
    if (k > 0 && type[-1].id == type->id)
      PT_TRY(PT_REFUSE(path, pt_max(type->line, type[-1].line),
                       "the type %" PRId64 " is there twice; remove one", type->id));
    store->table.types[k] = *type;
  }
done:
  pt_table_close(&file);
  pt_list_free(&types);
  return status;
}

pt_status pt_open_stores(pt_arena *arena, const char *what, const char *path,
                         const char *types_path, pt_list *stores) {
  pt_status status = PT_OK;
  pt_h5 root = {0}, top = {0};
  const char **names;
  const bool are_nodes = *what == 'n';
  PT_TRY(pt_h5_open_file(path, &root));
  PT_TRY(pt_h5_open(&root, are_nodes ? "nodes" : "edges", &top));
  PT_TRY(pt_h5_list(&top, arena, &names));
  for (; *names; names++) {
    const pt_store added = {what, *names};
    pt_h5_kind kind;
    PT_TRY(PT_APPEND(stores, added));
    pt_store *store = (pt_store *)stores->items + stores->count - 1;
    PT_TRY(pt_h5_open(&top, *names, &store->group));
    PT_TRY(pt_h5_measure(&store->group, are_nodes ? "node_type_id" : "edge_type_id", &store->size,
                         &kind));
    PT_TRY(read_types(arena, types_path, store));
  }
done:
  pt_h5_close(&top);
  pt_h5_close(&root);
  return status;
}

static int column_named(const pt_type_table *table, const char *name) {
  for (int c = 0; c < table->columns; c++)
    if (strcmp(table->names[c], name) == 0) return c;
  return -1;
}

pt_status pt_store_has(const pt_store *store, pt_arena *arena, const char *name, bool *has) {
  const char **members, *path;
  *has = column_named(&store->table, name) >= 0;
  PT_PASS(pt_h5_list(&store->group, arena, &members));
  for (; *members && !*has; members++) {
    PT_PASS(PT_PRINT(arena, path, "%s/%s", *members, name));
    *has = pt_h5_has(&store->group, path);
  }
  return PT_OK;
}

pt_status pt_rows_integers(pt_rows *records, const char *name, int64_t **integers) {
  PT_PASS(PT_TAKE(&records->arena, *integers, records->count));
  return pt_h5_read(&records->store->group, name, PT_H5_INTEGERS,
                    (pt_h5_selection){0, records->count, records->rows}, NULL, *integers);
}

pt_status pt_rows_open(pt_rows *records) {
  const pt_type_table *table = &records->store->table;
  const bool are_nodes = *records->store->what == 'n';
  PT_PASS(pt_rows_integers(records, are_nodes ? "node_type_id" : "edge_type_id", &records->types));
  PT_PASS(
      pt_rows_integers(records, are_nodes ? "node_group_id" : "edge_group_id", &records->groups));
  PT_PASS(pt_rows_integers(records, are_nodes ? "node_group_index" : "edge_group_index",
                           &records->group_rows));
  for (int64_t k = 0; k < records->count; k++) {
    const int64_t id = records->types[k],
                  at = pt_count_records_below(table->types, sizeof(pt_type), table->count, id);
    if (at == table->count || table->types[at].id != id)
      return PT_REFUSE_RECORD(records, k, "its type %" PRId64 " is not in %s; add it there", id,
                              table->path);
    if (records->groups[k] < 0)
      return PT_REFUSE_RECORD(records, k, "its group is %" PRId64 "; give 0 or more",
                              records->groups[k]);
    records->types[k] = at;
  }
  return PT_OK;
}

/* The records of one subgroup. */
typedef struct {
  int64_t count, *members, *rows;
} subset;

/* Text may be stored as numbers of entries in a list under @library. */
static pt_status read_subgroup(pt_rows *records, const pt_h5 *group, const char *name,
                               const subset *s, pt_value *values) {
  pt_arena *arena = &records->arena;
  pt_h5_selection selection = {0, s->count, s->rows};
  const char *library, **texts;
  double *numbers;
  int64_t length;
  pt_h5_kind kind;
  if (pt_h5_has_group(group, name))
    return PT_REFUSE(
        group->path, 0,
        "%s/%s gives each %s values of its own, which is not supported; name a file instead",
        group->name, name, records->store->what);
  PT_PASS(pt_h5_measure(group, name, &length, &kind));
  PT_PASS(PT_PRINT(arena, library, "@library/%s", name));
  if (kind == PT_H5_INTEGERS && pt_h5_has(group, library)) {
    int64_t *entries;
    PT_PASS(PT_TAKE(arena, entries, s->count));
    PT_PASS(pt_h5_read(group, name, kind, selection, NULL, entries));
    name = library, kind = PT_H5_TEXTS, selection.positions = entries;
  }
  if (kind == PT_H5_TEXTS) {
    PT_PASS(PT_TAKE(arena, texts, s->count));
    PT_PASS(pt_h5_read(group, name, kind, selection, arena, (void *)texts));
    for (int64_t k = 0; k < s->count; k++) values[s->members[k]] = value_of_text(texts[k], 0);
  } else {
    PT_PASS(PT_TAKE(arena, numbers, s->count));
    PT_PASS(pt_h5_read(group, name, PT_H5_REALS, selection, NULL, numbers));
    for (int64_t k = 0; k < s->count; k++) values[s->members[k]] = (pt_value){NULL, numbers[k]};
  }
  return PT_OK;
}

/* The lowest group above `after`, or -1. */
static int64_t next_group(const pt_rows *records, int64_t after) {
  int64_t next = -1;
  for (int64_t k = 0; k < records->count; k++)
    if (records->groups[k] > after && (next < 0 || records->groups[k] < next))
      next = records->groups[k];
  return next;
}

static pt_status read_group(pt_rows *records, int64_t id, const char *name, pt_value *values) {
  pt_status status = PT_OK;
  pt_h5 group = {0};
  subset s = {0};
  char group_name[32];
  snprintf(group_name, sizeof group_name, "%" PRId64, id);
  /* A group without attributes need not be there. */
  if (!pt_h5_has(&records->store->group, group_name)) return PT_OK;
  PT_TRY(pt_h5_open(&records->store->group, group_name, &group));
  if (!pt_h5_has(&group, name)) goto done;
  PT_TRY(PT_NEW(s.members, records->count));
  PT_TRY(PT_NEW(s.rows, records->count));
  for (int64_t k = 0; k < records->count; k++)
    if (records->groups[k] == id)
      s.members[s.count] = k, s.rows[s.count++] = records->group_rows[k];
  status = read_subgroup(records, &group, name, &s, values);
done:
  pt_free(s.members);
  pt_free(s.rows);
  pt_h5_close(&group);
  return status;
}

pt_status pt_rows_values(pt_rows *records, const char *name, pt_value **values) {
  const pt_type_table *table = &records->store->table;
  const int column = column_named(table, name);
  PT_PASS(PT_TAKE(&records->arena, *values, records->count));
  for (int64_t k = 0; k < records->count; k++)
    (*values)[k] = column < 0 ? ABSENT : table->types[records->types[k]].values[column];
  for (int64_t id = next_group(records, -1); id >= 0; id = next_group(records, id))
    PT_PASS(read_group(records, id, name, *values));
  return PT_OK;
}

void pt_place_at_value(const pt_rows *records, int64_t k, pt_value value) {
  const pt_store *store = records->store;
  char place[PT_MESSAGE_SIZE];
  if (value.line || !pt_is_given(value)) {
    pt_place_message(store->table.path, store->table.types[records->types[k]].line);
    return;
  }
  snprintf(place, sizeof place, "%s: the %s in row %" PRId64 " of %s", store->group.path,
           store->what, records->rows[k], store->group.name);
  pt_place_message(place, 0);
}

static pt_status refuse_kind(const pt_rows *records, int64_t k, pt_value value, const char *name,
                             const char *wanted) {
  if (!pt_is_given(value))
    return PT_REFUSE_VALUE(records, k, value, "%ss of this type have no %s; give them one",
                           records->store->what, name);
  if (value.text)
    return PT_REFUSE_VALUE(records, k, value, "%s is '%.40s'; give %s", name, value.text, wanted);
  return PT_REFUSE_VALUE(records, k, value, "%s is %g; give %s", name, value.number, wanted);
}

pt_status pt_need_text(const pt_rows *records, int64_t k, const pt_value *values, const char *name,
                       const char **text) {
  *text = values[k].text;
  return *text ? PT_OK : refuse_kind(records, k, values[k], name, "text");
}

pt_status pt_need_real(const pt_rows *records, int64_t k, const pt_value *values, const char *name,
                       double *number) {
  *number = values[k].number;
  return isfinite(*number) ? PT_OK : refuse_kind(records, k, values[k], name, "a finite number");
}

bool pt_take_item(const char **list, char *item, size_t size) {
  static const char PUNCTUATION[] = "[](),'\" ";
  *list += strspn(*list, PUNCTUATION);
  const size_t length = strcspn(*list, PUNCTUATION);
  snprintf(item, size, "%.*s", (int)length, *list);
  *list += length;
  return length > 0;
}
