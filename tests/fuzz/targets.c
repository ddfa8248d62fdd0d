#include "fuzz/targets.h"

#include <ftw.h>
#include <limits.h>
#include <partita/cg.h>
#include <partita/md.h>
#include <partita/neuro.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integers.h"
#include "comm/context.h"
#include "io/snapshot.h"
#include "neuro/nmodl/translate.h"
#include "qmc/formats/input.h"

/* A small machine, so that a declared size is refused sooner than it is filled. */
enum { MEMORY = 32 << 20 };

static pt_context *ctx;
static char folder[PATH_MAX];
static atomic_long blocks;

static void *counted_zeroed(size_t count, size_t size) {
  void *memory = size && count > MEMORY / size ? NULL : calloc(count, size);
  blocks += memory != NULL;
  return memory;
}

static void *counted_resize(void *old, size_t bytes) {
  const bool is_new = !old;
  void *memory = bytes > MEMORY ? NULL : realloc(old, bytes);
  blocks += memory && is_new;
  return memory;
}

static void counted_release(void *memory) {
  blocks -= memory != NULL;
  free(memory);
}

static void put(const char *name, pt_span text) {
  FILE *file = fopen(name, "wb");
  if (!file) abort();
  fwrite(text.begin, 1, (size_t)pt_span_length(text), file);
  fclose(file);
}

static void put_companion(const char *source) {
  static char bytes[1 << 16];
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", SOURCE_DIR, source);
  FILE *file = fopen(path, "rb");
  if (!file) abort();
  put(basename(source), (pt_span){bytes, bytes + fread(bytes, 1, sizeof bytes, file)});
  fclose(file);
}

static bool has(pt_span text, const char *word) {
  return memmem(text.begin, (size_t)pt_span_length(text), word, strlen(word));
}

static pt_status read_matrix(pt_span text) {
  pt_csr *matrix = NULL;
  put("matrix", text);
  const pt_status status = pt_csr_load(ctx, "./matrix", &matrix);
  pt_csr_destroy(matrix);
  return status;
}

static pt_status run_md(const char *script) {
  pt_md *md = NULL;
  pt_status status = pt_md_create(ctx, NULL, &md);
  if (status == PT_OK) status = pt_md_run_text(md, script, NULL);
  pt_md_destroy(md);
  return status;
}

static pt_status read_data(pt_span text) {
  put("system.data", text);
  return run_md(has(text, "# atomic")
                    ? "pair_style lj/cut 2\nread_data system.data"
                    : "atom_style full\npair_style lj/cut 2\nbond_style harmonic\n"
                      "angle_style harmonic\nread_data system.data");
}

static pt_status read_potential(pt_span text, const char *style, const char *elements) {
  char script[256];
  put("potential", text);
  snprintf(script, sizeof script,
           "units metal\nregion box block 0 9 0 9 0 9\ncreate_box 2 box\npair_style %s\n"
           "pair_coeff * * potential %s",
           style, elements);
  return run_md(script);
}

static pt_status read_eam(pt_span text) {
  if (has(text, "single")) return read_potential(text, "eam", "");
  return read_potential(text, has(text, "Finnis") ? "eam/fs" : "eam/alloy", "A B");
}

static pt_status read_triplets(pt_span text) {
  return read_potential(text, has(text, "Tersoff") ? "tersoff" : "sw",
                        has(text, "B B") ? "A B" : "A A");
}

static pt_status check_script(pt_span text) {
  pt_md *md = NULL;
  put("in.script", text);
  pt_status status = pt_md_create(ctx, NULL, &md);
  if (status == PT_OK) status = pt_md_check_file(md, "in.script", NULL);
  pt_md_destroy(md);
  return status;
}

static pt_status create_network(const char *input) {
  pt_neuro *neuro = NULL;
  const pt_status status =
      pt_neuro_create(ctx, input, &PT_NEURO_OPTIONS(.no_files = 1, .mechanisms_dir = "."), &neuro);
  pt_neuro_destroy(neuro);
  return status;
}

static pt_status read_swc(pt_span text) {
  put("cell.swc", text);
  return create_network("cell.swc");
}

static void put_circuit(void) {
  put_companion("apps/examples/neuro/cell.swc");
  put_companion("apps/examples/neuro/cells_cells_edge_types.csv");
  put_companion("apps/examples/neuro/cells_cells_edges.h5");
  put_companion("apps/examples/neuro/cells_node_types.csv");
  put_companion("apps/examples/neuro/cells_nodes.h5");
  put_companion("apps/examples/neuro/config.json");
  put_companion("apps/examples/neuro/synapse.json");
  put_companion("tests/fuzz/fit.json");
}

static pt_status read_table(pt_span text) {
  put_circuit();
  put(has(text, "edge_type_id") ? "cells_cells_edge_types.csv" : "cells_node_types.csv", text);
  return create_network("config.json");
}

/* A config, or a cell's model in either of its formats. */
static pt_status read_sonata(pt_span text) {
  put_circuit();
  if (has(text, "<neuroml"))
    put("cells_node_types.csv", pt_span_of("node_type_id model_type model_template morphology\n"
                                           "100 biophysical nml:cell.nml cell.swc\n"));
  put(has(text, "<neuroml") ? "cell.nml" : has(text, "genome") ? "fit.json" : "config.json", text);
  return create_network("config.json");
}

static pt_status read_nmodl(pt_span text) {
  pt_translation translation;
  const pt_status status =
      pt_nmodl_translate("input.mod", text, &(pt_conditions){0.025, 6.3}, &translation);
  if (status == PT_OK) pt_arena_free(&translation.arena);
  return status;
}

/* An input, or the pseudopotential of one. */
static pt_status read_qmc(pt_span text) {
  qmc_input input = {0};
  put_companion("apps/examples/qmc/X.xml");
  put_companion("apps/examples/qmc/dimer.xml");
  put(has(text, "<semilocal") ? "X.xml" : "dimer.xml", text);
  const pt_status status = pt_qmc_input_read(ctx, "dimer.xml", 1, &input);
  pt_qmc_input_destroy(&input);
  return status;
}

static pt_status read_checkpoint(pt_span text) {
  pt_snapshot shot = {0};
  put("saved.h5", text);
  const pt_status status = pt_snapshot_read(ctx, "saved.h5", &shot);
  pt_snapshot_destroy(&shot);
  return status;
}

static const struct target {
  const char *name;
  pt_status (*read)(pt_span text);
} TARGETS[] = {{"matrix_market", read_matrix}, {"harwell_boeing", read_matrix},
               {"petsc_binary", read_matrix},  {"md_script", check_script},
               {"md_data", read_data},         {"md_triplets", read_triplets},
               {"md_eam", read_eam},           {"swc", read_swc},
               {"table", read_table},          {"sonata", read_sonata},
               {"nmodl", read_nmodl},          {"qmc", read_qmc},
               {"checkpoint", read_checkpoint}},
  *chosen;

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
  (void)about, (void)kind, (void)walk;
  return remove(path);
}

static void end(void) {
  nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  pt_context_destroy(ctx);
  MPI_Finalize();
}

void fuzz_begin(const char *name) {
  int level = 0;
  for (size_t k = 0; k < PT_COUNT_OF(TARGETS) && name; k++)
    if (strcmp(name, TARGETS[k].name) == 0) chosen = &TARGETS[k];
  if (!chosen) fputs("name a folder of the corpus as the target\n", stderr), exit(2);
  snprintf(folder, sizeof folder, "%s/partita-fuzz-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
  if (!mkdtemp(folder) || chdir(folder) != 0) abort();
  pt_heap = (pt_allocator){counted_zeroed, counted_resize, counted_release};
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
  if (pt_context_create(MPI_COMM_SELF, &PT_CONTEXT_OPTIONS(.threads = 1), &ctx) != PT_OK) abort();
  ctx->rank_bytes = MEMORY;
  atexit(end);
}

pt_status fuzz_one(const void *bytes, size_t size) {
  const long before = blocks;
  pt_set_message(NULL, 0, "%s", "");
  const pt_status status = chosen->read((pt_span){bytes, (const char *)bytes + size});
  const bool is_refused =
      (status == PT_ERR_INPUT || status == PT_ERR_MEMORY) && *pt_error_message();
  if (blocks == before && (status == PT_OK || is_refused)) return status;
  fprintf(stderr, "status %d, %ld blocks left: %s\n", status, blocks - before, pt_error_message());
  abort();
}
