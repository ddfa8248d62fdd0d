/* Writes one file from the text of all ranks, through rank 0, a piece at a time. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "comm/context.h"

enum { PT_PIECE_BYTES = 1 << 20 };

/* Puts this rank's next piece, of at most PT_PIECE_BYTES, and gives its length; 0 when it has no
 * more. It runs in the C locale. */
typedef size_t pt_piece_source(void *state, char *piece);

/* Collective. Writes all pieces in rank order. A plain file appears whole or not at all, and an
 * older one is kept until then. */
pt_status pt_write_file(pt_context *ctx, const char *path, pt_piece_source *next, void *state);

/* Local. Makes the folders that a file is to be in, unless they are there. */
pt_status pt_make_folder_of(const char *path);

/* What the writers of files share. */

/* A file that appears whole or not at all. Starts as {0}. */
typedef struct {
  const char *path;
  char target[PATH_MAX];     /* `path`, past any links */
  char draft[PATH_MAX + 32]; /* empty if the file is written in place, as a pipe is */
  FILE *file;
} pt_output;

/* Local. The draft takes the file's place only if `status` is PT_OK. Gives that, or else its own.
 */
pt_status pt_output_open(pt_output *out, const char *path);
pt_status pt_output_close(pt_output *out, pt_status status);

/* Local. Finds out whether a file could be written, and leaves it as it is. */
pt_status pt_try_writing(const char *path);

/* Local. The same for a plain file that is to be replaced again and again. Removes the drafts that
 * killed runs have left. */
pt_status pt_prepare_replacing(const char *path);

/* Local. Each says whether it worked, and else sets errno. Room is claimed where the file system
 * can do that. */
bool pt_write_at(int file, int64_t offset, int64_t bytes, const void *from);
bool pt_claim_room(int file, int64_t bytes);
bool pt_flush_to_disk(FILE *file);

/* Local. */
bool pt_is_standard_output(const struct stat *file);

/* Local. NULL, with errno, on failure. */
FILE *pt_open_for_writing(const char *path, bool append);

/* Local. A stream that gzips into an open file, and leaves that open. */
pt_status pt_open_packed(FILE *file, const char *path, FILE **packed);

/* Local. The failure for an errno. */
pt_status pt_unwritable(const char *path, int error);

/* Collective. Writes all pieces to rank 0's open file, and keeps the first errno in `error`. */
pt_status pt_gather_pieces(pt_context *ctx, FILE *file, pt_piece_source *next, void *state,
                           int *error);
