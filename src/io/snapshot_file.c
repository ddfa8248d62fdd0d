/* A checkpoint's file: a label in HDF5's user block, and a contiguous dataset for each array. Rank
 * 0 lays it out. All ranks then go straight to their own bytes, because HDF5's parallel driver may
 * hang on a full disk. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "io/hdf5.h"
#include "io/snapshot.h"
#include "io/stream.h"
#include "io/writer.h"

enum { VERSION = 1, LABEL_BYTES = 512, WORD = sizeof(uint64_t) };
static const char MAGIC[] = "partita checkpoint\nversion ", TAPE[] = "common";

typedef struct {
  char solver[16];
  int64_t bytes;
  uint64_t checksum; /* of all after the label */
} label;

/* It checks itself too. */
static void print_label(const label *of, char text[LABEL_BYTES]) {
  memset(text, 0, LABEL_BYTES);
  const int length =
      snprintf(text, LABEL_BYTES, "%s%d\nsolver %s\nbytes %" PRId64 "\ncrc32 %08" PRIx64 "\n",
               MAGIC, VERSION, of->solver, of->bytes, of->checksum);
  snprintf(text + length, (size_t)(LABEL_BYTES - length), "label %08lx\n",
           crc32(0, (const Bytef *)text, (uInt)length));
}

/* A file's CRC is the exclusive or of its pieces' CRCs, each shifted by the bytes after it. */
static uint64_t share_of_checksum(uint64_t of_piece, int64_t end, int64_t file_bytes) {
  return crc32_combine(of_piece, 0, file_bytes - end);
}

static uint64_t join_checksums(pt_context *ctx, uint64_t mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_BXOR, ctx->comm);
  return mine;
}

static bool add_checksum(int file, int64_t begin, int64_t end, const label *of,
                         uint64_t *checksum) {
  uint64_t own = 0;
  if (!pt_checksum_at(file, begin, end - begin, &own)) return false;
  *checksum ^= share_of_checksum(own, end, of->bytes);
  return true;
}

/* Where an array lies in the file. */
typedef struct {
  int64_t offset, rows;
  int64_t first; /* this rank's */
  pt_rows_saved own;
} extent;

typedef struct {
  pt_context *ctx;
  pt_output output; /* open on rank 0 */
  int file;
  label label;
  int64_t count;
  extent *extents;
} writing;

static int64_t bytes_of(const extent *e, int64_t rows) { return rows * e->own.width * WORD; }

static void measure_extents(writing *w, const pt_snapshot *shot) {
  for (int64_t k = 0; k < shot->arrays.count; k++)
    w->extents[k].own = ((const pt_rows_saved *)shot->arrays.items)[k];
  pt_rows_saved *tape = &w->extents[shot->arrays.count].own;
  *tape = (pt_rows_saved){"", false, 1, w->ctx->rank ? 0 : shot->tape.words.count,
                          shot->tape.words.items};
  memcpy(tape->name, TAPE, sizeof TAPE);
  for (extent *e = w->extents; e < w->extents + w->count; e++) {
    e->first = pt_total_before(w->ctx, e->own.count);
    e->rows = pt_total(w->ctx, e->own.count);
  }
}

static pt_status lay_out(writing *w, const char *path) {
  pt_h5 root = {0};
  struct stat about;
  PT_PASS(pt_output_open(&w->output, path));
  pt_status status = pt_h5_create_labelled_file(path, w->output.draft, LABEL_BYTES, &root);
  for (extent *e = w->extents; e < w->extents + w->count && status == PT_OK; e++)
    status =
        pt_h5_reserve(&root, e->own.name, e->own.is_real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64,
                      (pt_h5_shape){2, {e->rows, e->own.width}}, &e->offset);
  PT_PASS(pt_h5_finish_file(&root, status));
  const int file = fileno(w->output.file);
  if (fstat(file, &about) != 0 || !pt_claim_room(file, about.st_size))
    return pt_unwritable(path, errno);
  w->label.bytes = about.st_size;
  return PT_OK;
}

/* HDF5's own bytes lie between the arrays. */
static bool add_gaps(const writing *w, uint64_t *checksum) {
  for (int64_t at = LABEL_BYTES; at < w->label.bytes;) {
    int64_t next = w->label.bytes, after = next;
    for (const extent *e = w->extents; e < w->extents + w->count; e++)
      if (e->rows && e->offset >= at && e->offset < next)
        next = e->offset, after = next + bytes_of(e, e->rows);
    if (!add_checksum(w->file, at, next, &w->label, checksum)) return false;
    at = after;
  }
  return true;
}

static bool write_own_rows(const writing *w, uint64_t *checksum) {
  for (const extent *e = w->extents; e < w->extents + w->count; e++) {
    const int64_t begin = e->offset + bytes_of(e, e->first), bytes = bytes_of(e, e->own.count);
    if (bytes == 0) continue;
    if (!pt_write_at(w->file, begin, bytes, e->own.words)) return false;
    *checksum ^=
        share_of_checksum(crc32_z(0, e->own.words, (size_t)bytes), begin + bytes, w->label.bytes);
  }
  return true;
}

static pt_status fill(writing *w, const char *path) {
  pt_context *ctx = w->ctx;
  uint64_t checksum = 0;
  pt_broadcast(ctx, w->output.draft, sizeof w->output.draft);
  pt_broadcast(ctx, &w->label, sizeof w->label);
  for (int64_t k = 0; k < w->count; k++) pt_broadcast(ctx, &w->extents[k].offset, WORD);
  w->file = open(w->output.draft, O_RDWR | O_CLOEXEC);
  const bool is_written = w->file >= 0 && (ctx->rank > 0 || add_gaps(w, &checksum)) &&
                          write_own_rows(w, &checksum) && fsync(w->file) == 0;
  pt_status status = is_written ? PT_OK : pt_unwritable(path, errno);
  if (w->file >= 0 && close(w->file) != 0) status = pt_unwritable(path, errno);
  w->label.checksum = join_checksums(ctx, checksum);
  return pt_agree(ctx, status);
}

pt_status pt_snapshot_write(pt_context *ctx, const char *path, const pt_snapshot *shot) {
  writing w = {ctx, .count = shot->arrays.count + 1};
  char text[LABEL_BYTES];
  pt_status status;
  memcpy(w.label.solver, shot->solver, sizeof shot->solver);
  PT_TRY(pt_agree(ctx, PT_NEW(w.extents, w.count)));
  measure_extents(&w, shot);
  PT_TRY(pt_agree(ctx, ctx->rank == 0 ? lay_out(&w, path) : PT_OK));
  PT_TRY(fill(&w, path));
  print_label(&w.label, text);
  if (w.output.file && !pt_write_at(fileno(w.output.file), 0, LABEL_BYTES, text))
    status = pt_unwritable(path, errno);
done:
  pt_free(w.extents);
  return pt_agree(ctx, pt_output_close(&w.output, status));
}

static pt_status refuse_damage(const char *path) {
  return PT_REFUSE(path, 0, "the checkpoint is damaged; use another copy, or an earlier one");
}

static pt_status read_label(int file, const char *path, label *found) {
  char text[LABEL_BYTES + 1] = "", expected[LABEL_BYTES], *rest = NULL;
  struct stat about;
  if (file < 0 || fstat(file, &about) != 0 || pread(file, text, LABEL_BYTES, 0) < 0)
    return pt_unreadable(path);
  if (strncmp(text, MAGIC, strlen(MAGIC)) != 0)
    return PT_REFUSE(path, 0, "this is no checkpoint of partita's, or it is damaged; check it");
  const long version = strtol(text + strlen(MAGIC), &rest, 10);
  if (version > VERSION)
    return PT_REFUSE(
        path, 0,
        "the checkpoint has format version %ld, which is newer than this partita's %d; "
        "use a newer release",
        version, VERSION);
  /* NOLINTNEXTLINE(cert-err34-c): the label is printed again and compared. */
  sscanf(rest, " solver %15s bytes %" SCNd64 " crc32 %" SCNx64, found->solver, &found->bytes,
         &found->checksum);
  print_label(found, expected);
  if (memcmp(text, expected, LABEL_BYTES) != 0 || about.st_size > found->bytes)
    return refuse_damage(path);
  if (about.st_size == found->bytes) return PT_OK;
  return PT_REFUSE(path, 0,
                   "the checkpoint is damaged: it is cut short at %" PRId64 " of %" PRId64
                   " bytes; copy it again",
                   (int64_t)about.st_size, found->bytes);
}

static pt_status verify(pt_context *ctx, int file, const char *path, label *found) {
  PT_PASS(pt_agree(ctx, read_label(file, path, found)));
  const int64_t body = found->bytes - LABEL_BYTES;
  uint64_t checksum = 0;
  const bool is_read =
      add_checksum(file, LABEL_BYTES + pt_share_start(body, ctx->rank, ctx->ranks),
                   LABEL_BYTES + pt_share_start(body, ctx->rank + 1, ctx->ranks), found, &checksum);
  PT_PASS(pt_agree(ctx, is_read ? PT_OK : pt_unreadable(path)));
  return pt_any(ctx, join_checksums(ctx, checksum) != found->checksum) ? refuse_damage(path)
                                                                       : PT_OK;
}

static pt_status read_array(const pt_context *ctx, const pt_h5 *root, int file, const label *of,
                            const char *name, pt_snapshot *shot) {
  pt_h5_shape shape;
  int64_t offset = 0;
  void *words = NULL;
  PT_PASS(pt_h5_shape_of(root, name, &shape));
  PT_PASS(pt_h5_offset_of(root, name, &offset));
  const int64_t rows = shape.lengths[0], width = shape.lengths[1];
  if (width < 1 || rows > of->bytes / WORD / width) return refuse_damage(root->path);
  int64_t first = 0, count = rows;
  if (strcmp(name, TAPE) == 0) {
    words = pt_list_extend(&shot->tape.words, rows * width, WORD);
    if (!words) return PT_ERR_MEMORY;
  } else {
    first = pt_share_start(rows, ctx->rank, ctx->ranks);
    count = pt_share_start(rows, ctx->rank + 1, ctx->ranks) - first;
    PT_PASS(pt_snapshot_add(shot, name, false, count, width, &words));
  }
  return pt_read_at(file, offset + first * width * WORD, count * width * WORD, words)
             ? PT_OK
             : pt_unreadable(root->path);
}

pt_status pt_snapshot_read(pt_context *ctx, const char *path, pt_snapshot *shot) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  label found = {0};
  pt_h5 root = {0};
  pt_arena arena = {0};
  const char **names = NULL;
  pt_status status;
  PT_TRY(verify(ctx, file, path, &found));
  memcpy(shot->solver, found.solver, sizeof shot->solver);
  shot->tape.is_read = true;
  PT_TRY(pt_h5_open_file(path, &root));
  PT_TRY(pt_h5_list(&root, &arena, &names));
  for (; *names; names++) PT_TRY(read_array(ctx, &root, file, &found, *names, shot));
done:
  pt_arena_free(&arena);
  pt_h5_close(&root);
  if (file >= 0) close(file);
  return pt_agree(ctx, status);
}
