/* Writes one file from the text of all ranks, through rank 0, a piece at a time. */
#pragma once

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

/* Local. NULL, with errno, on failure. */
FILE *pt_open_for_writing(const char *path, bool append);

/* Local. The failure for an errno. */
pt_status pt_unwritable(const char *path, int error);

/* Collective. Writes all pieces to rank 0's open file, and keeps the first errno in `error`. */
pt_status pt_gather_pieces(pt_context *ctx, FILE *file, pt_piece_source *next, void *state,
                           int *error);
