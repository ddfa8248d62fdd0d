/* <simulation>: finds its parts, through includes, and has each read. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "io/inputs.h"
#include "qmc/formats/input.h"
#include "qmc/formats/reader.h"
#include "qmc/formats/walker_file.h"

enum { DEEPEST_INCLUDE = 32, MOST_INCLUDES = 1000 };

/* The elements of which an input has at most one. */
static const char SINGLE_NAMES[] =
    "project random simulationcell wavefunction hamiltonian init mcwalkerset";
enum { PROJECT, RANDOM, CELL, WAVEFUNCTION, HAMILTONIAN, INIT, WALKERS, ELECTRONS, IONS, SINGLES };

typedef struct {
  pt_tree *singles[SINGLES];
  pt_list sections; /* of their elements */
  int includes;
} outline;

const char *pt_qmc_file_named(pt_markup *m, const pt_tree *element) {
  const pt_tree *href = pt_markup_need(m, element, "href");
  if (href && access(href->text, R_OK) != 0)
    PT_MARKUP_REFUSE(m, href, "'%s' cannot be read: %s; paths start from the working directory",
                     href->text, strerror(errno));
  return href && pt_markup_ok(m) ? href->text : NULL;
}

static void note_part(pt_markup *m, outline *found, pt_tree *element) {
  int which = pt_word_index(element->name, SINGLE_NAMES);
  if (strcmp(element->name, "particleset") == 0)
    which = strcmp(pt_attribute_text(element, "name", "e"), "e") == 0 ? ELECTRONS : IONS;
  if (which >= 0) {
    const pt_tree *other = found->singles[which];
    if (other)
      PT_MARKUP_REFUSE(m, element,
                       "a second <%s>%s is not supported; keep this one or that at %s:%" PRId64,
                       element->name, which == IONS ? " beside the electrons 'e'" : "", other->path,
                       other->line);
    if (found->sections.count)
      PT_MARKUP_REFUSE(m, element,
                       "<%s> after a section is not supported; move it up, or split the input",
                       element->name);
    found->singles[which] = element;
  } else if (pt_is_one_of(element->name, "qmc loop")) {
    PT_MARKUP_TRY(m, pt_list_append(&found->sections, (const void *)&element, sizeof(pt_tree *)));
  } else if (pt_is_one_of(element->name, "estimators traces walkerlogs")) {
    pt_markup_warn(m, element, "<%s> is left out: only the energy is measured", element->name);
  } else if (!pt_is_one_of(element->name, "host date user")) {
    PT_MARKUP_REFUSE(m, element, "<%s> is not supported here; mend or remove it", element->name);
  }
}

/* Gives the nodes that stand in the place of `element`. */
static pt_tree *open_wrapper(pt_markup *m, outline *found, const pt_tree *element) {
  if (strcmp(element->name, "include") != 0) {
    pt_markup_count(m, pt_attribute(element, "dim"), 3, 3, 3);
    PT_EACH_CHILD(child, element)
      if (child->kind == PT_TEXT && strcmp(child->name, "dim") != 0 && !strchr(child->name, ':'))
        pt_markup_warn_unknown(m, element, child);
    return element->first;
  }
  pt_tree *root = NULL;
  pt_markup_check(m, element, (pt_vocabulary){"href"});
  if (++found->includes > MOST_INCLUDES)
    PT_MARKUP_REFUSE(m, element, "there are over %d includes; merge some files", MOST_INCLUDES);
  const char *path = pt_qmc_file_named(m, element);
  PT_MARKUP_TRY(m, pt_read_xml(m->arena, path, &root));
  return root;
}

static void find_parts(pt_markup *m, pt_tree *root, outline *found) {
  pt_tree *next[DEEPEST_INCLUDE + 1] = {root};
  for (int depth = 0; depth >= 0 && pt_markup_ok(m);) {
    pt_tree *node = next[depth];
    if (!node) {
      depth--;
      continue;
    }
    next[depth] = node->next;
    if (node->kind != PT_OBJECT) continue;
    if (!pt_is_one_of(node->name, "simulation qmcsystem include")) note_part(m, found, node);
    else if (depth < DEEPEST_INCLUDE) next[++depth] = open_wrapper(m, found, node);
    else
      PT_MARKUP_REFUSE(m, node, "includes nest over %d deep; see whether a file includes itself",
                       DEEPEST_INCLUDE);
  }
}

static void read_project(qmc_reader *r, const pt_tree *project, const char *path) {
  pt_markup *m = r->markup;
  pt_markup_check(m, project,
                  (pt_vocabulary){"id series", "application host date user",
                                  "driver_version max_seconds maxcpusecs"});
  r->input->id = pt_attribute_text(project, "id", "");
  if (!*r->input->id) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const int length = (int)strlen(name) - (pt_ends_with(name, ".xml") ? 4 : 0);
    PT_MARKUP_TRY(m, PT_PRINT(m->arena, r->input->id, "%.*s", length, name));
  }
  r->input->first_series = pt_markup_count(m, pt_attribute(project, "series"), 0, INT32_MAX, 0);
  r->is_legacy =
      pt_markup_choice(m, pt_parameter(project, "driver_version"), "legacy batched batch", 1) == 0;
  r->max_seconds = pt_markup_positive(m, pt_parameter(project, "max_seconds maxcpusecs"), 0);
}

static void read_start(qmc_reader *r, const outline *found) {
  pt_markup *m = r->markup;
  qmc_input *input = r->input;
  const pt_tree *random = found->singles[RANDOM], *walkers = found->singles[WALKERS];
  pt_markup_check(m, random, (pt_vocabulary){"seed parallel"});
  input->seed = pt_markup_count(m, pt_attribute(random, "seed"), -INT64_MAX, INT64_MAX, -1);
  pt_markup_check(m, found->singles[INIT], (pt_vocabulary){"source target"});
  if (found->singles[INIT]) input->start = NULL;
  pt_markup_check(m, walkers, (pt_vocabulary){"fileroot href file node nprocs version collected"});
  const pt_tree *root = pt_markup_need(m, walkers, "fileroot href file");
  if (!root) return;
  PT_MARKUP_TRY(m, PT_PRINT(m->arena, input->walker_path, "%s%s", root->text,
                            pt_ends_with(root->text, ".config.h5") ? "" : ".config.h5"));
  /* A restart knows their number, and the run may have rewritten the file. */
  if (input->stored_walkers || !pt_markup_ok(m)) return;
  PT_MARKUP_TRY(
      m, pt_placed_at(root, pt_qmc_count_stored_walkers(input->walker_path, r->system->electrons,
                                                        &input->stored_walkers)));
  pt_inputs_forget(input->walker_path);
}

static void read_parts(qmc_reader *r, const pt_tree *root, const outline *found) {
  pt_markup *m = r->markup;
  pt_tree *const *parts = found->singles;
  const char *lacking = !parts[ELECTRONS]      ? "<particleset name=\"e\">"
                        : !parts[WAVEFUNCTION] ? "<wavefunction>"
                        : !parts[HAMILTONIAN]  ? "<hamiltonian>"
                                               : NULL;
  if (lacking) PT_MARKUP_REFUSE(m, root, "the input has no %s; give one", lacking);
  read_project(r, parts[PROJECT], root->path);
  pt_qmc_read_cell(r, parts[CELL]);
  if (pt_markup_ok(m) && parts[IONS]) pt_qmc_read_ions(r, parts[IONS]);
  if (pt_markup_ok(m)) pt_qmc_read_electrons(r, parts[ELECTRONS]);
  if (pt_markup_ok(m)) pt_qmc_read_wavefunction(r, parts[WAVEFUNCTION]);
  if (pt_markup_ok(m)) pt_qmc_read_hamiltonian(r, parts[HAMILTONIAN]);
  if (pt_markup_ok(m)) read_start(r, found);
  if (pt_markup_ok(m))
    pt_qmc_read_sections(r, (const pt_tree *const *)found->sections.items, found->sections.count);
  if (pt_markup_ok(m) && r->input->sections.count == 0)
    pt_markup_warn(m, root, "the input has no <qmc> section, so nothing is run");
  PT_MARKUP_TRY(m, pt_placed_at(parts[CELL] ? parts[CELL] : root,
                                pt_qmc_system_finish(m->arena, r->system, r->ions_repel)));
}

pt_status pt_qmc_input_read(pt_context *ctx, const char *path, int ranks, qmc_input *input) {
  pt_markup m = {&input->arena, ctx->log};
  qmc_reader r = {&m, input, &input->system, ranks, .ctx = ctx};
  outline found = {0};
  pt_tree *root = NULL;
  PT_MARKUP_TRY(&m, PT_PRINT(m.arena, path, "%s", path));
  if (PT_MARKUP_DO(&m, pt_read_xml(m.arena, path, &root))) {
    if (strcmp(root->name, "simulation") != 0)
      PT_MARKUP_REFUSE(&m, root, "the file starts with <%s>; give one that holds a <simulation>",
                       root->name);
    find_parts(&m, root, &found);
    read_parts(&r, root, &found);
  }
  pt_list_free(&found.sections);
  PT_PASS(pt_agree(ctx, m.status));
  return pt_qmc_read_splines(ctx, &r);
}

void pt_qmc_input_destroy(qmc_input *input) {
  for (int spin = 0; spin < QMC_SPINS; spin++) pt_node_memory_destroy(&input->tables[spin]);
  pt_list_free(&input->listings);
  pt_list_free(&input->sections);
  pt_arena_free(&input->arena);
}
