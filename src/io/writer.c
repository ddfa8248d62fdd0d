#include "io/writer.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "comm/collective.h"

typedef struct {
  const char *path;
  char draft[PATH_MAX + 32]; /* empty if the file is written in place */
  FILE *file;
  int error; /* the first errno */
} output;

static pt_status unwritable(const char *path, int error) {
  return PT_FAIL(PT_ERR_OUTPUT, "%s: cannot be written: %s; check the folder and its free space",
                 path, strerror(error));
}

/* Renaming would replace a link, a pipe or a device instead of writing through it. */
static bool is_special(const char *path, struct stat *about) {
  return lstat(path, about) == 0 && !S_ISREG(about->st_mode);
}

static pt_status open_output(output *out, const char *path) {
  *out = (output){.path = path};
  struct stat about = {0};
  if (!*path) return unwritable("''", ENOENT);
  if (!is_special(path, &about)) {
    if (about.st_mode && access(path, W_OK) != 0) return unwritable(path, errno);
    snprintf(out->draft, sizeof out->draft, "%s.%d.part", path, (int)getpid());
  }
  out->file = fopen(*out->draft ? out->draft : path, "w");
  if (!out->file) return unwritable(path, errno);
  if (S_ISREG(about.st_mode)) fchmod(fileno(out->file), about.st_mode & ACCESSPERMS);
  return PT_OK;
}

static void put(output *out, const char *piece, size_t bytes) {
  if (!out->error && fwrite(piece, 1, bytes, out->file) != bytes) out->error = errno;
}

static pt_status close_output(output *out) {
  if (fclose(out->file) != 0 && !out->error) out->error = errno;
  if (*out->draft && !out->error && rename(out->draft, out->path) != 0) out->error = errno;
  if (*out->draft && out->error) remove(out->draft);
  return out->error ? unwritable(out->path, out->error) : PT_OK;
}

static pt_status try_output(const char *path) {
  struct stat about;
  if (is_special(path, &about)) {
    if (stat(path, &about) != 0) return PT_OK; /* a link to a file that is yet to be made */
    if (S_ISDIR(about.st_mode)) return unwritable(path, EISDIR);
    return access(path, W_OK) == 0 ? PT_OK : unwritable(path, errno);
  }
  output out;
  PT_PASS(open_output(&out, path));
  fclose(out.file);
  remove(out.draft);
  return PT_OK;
}

pt_status pt_check_writable(pt_context *ctx, const char *path) {
  return pt_agree(ctx, ctx->rank == 0 ? try_output(path) : PT_OK);
}

/* Synchronous sends, so that no rank's pieces pile up on rank 0 before their turn. */
static void send_pieces(pt_context *ctx, pt_piece_source *next, void *state, char *piece) {
  for (size_t bytes = 1; bytes;) {
    bytes = next(state, piece);
    MPI_Ssend(piece, (int)bytes, MPI_CHAR, 0, PT_TAG_WRITE, ctx->comm);
    pt_count_sent(ctx, bytes);
  }
}

static void write_pieces(pt_context *ctx, output *out, pt_piece_source *next, void *state,
                         char *piece) {
  for (size_t bytes; (bytes = next(state, piece)) > 0;) put(out, piece, bytes);
  for (int rank = 1; rank < ctx->ranks;) {
    MPI_Status receipt;
    int bytes = 0;
    MPI_Recv(piece, PT_PIECE_BYTES, MPI_CHAR, rank, PT_TAG_WRITE, ctx->comm, &receipt);
    MPI_Get_count(&receipt, MPI_CHAR, &bytes);
    if (bytes) put(out, piece, (size_t)bytes);
    else rank++;
  }
}

pt_status pt_write_file(pt_context *ctx, const char *path, pt_piece_source *next, void *state) {
  pt_status status;
  char *piece = NULL;
  output out = {0};
  const bool writes = ctx->rank == 0;
  PT_TRY(pt_agree(ctx, PT_NEW(piece, PT_PIECE_BYTES)));
  PT_TRY(pt_agree(ctx, writes ? open_output(&out, path) : PT_OK));

  locale_t callers = uselocale(pt_c_locale());
  if (writes) write_pieces(ctx, &out, next, state, piece);
  else send_pieces(ctx, next, state, piece);
  uselocale(callers);
done:
  if (out.file) status = close_output(&out);
  pt_free(piece);
  return pt_agree(ctx, status);
}
