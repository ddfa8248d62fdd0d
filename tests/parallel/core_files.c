/* Files that rank 0 reads or writes for all ranks. */
#include "io/journal.h"
#include "io/shared.h"
#include "support/harness.h"

static void expect_line(pt_shared_file *file, const char *expected) {
  pt_span line;
  MUST(pt_shared_line(file, &line));
  if (!expected) CHECK(line.begin == NULL);
  else
    CHECK(line.begin && (size_t)pt_span_length(line) == strlen(expected) &&
          memcmp(line.begin, expected, strlen(expected)) == 0);
}

/* Some are empty. */
static const char *numbered_line(int number) {
  static char text[256];
  snprintf(text, sizeof text, "%0*d", number % 200, number);
  return number % 7 ? text : "";
}

TEST(all_ranks_see_every_line_of_a_file_of_several_pieces) {
  enum { LINES = 30000 };
  const char *path = test_file(ctx);
  if (ctx->rank == 0) {
    FILE *out = fopen(path, "w");
    REQUIRE(out);
    for (int k = 0; k < LINES; k++) fprintf(out, "%s\n", numbered_line(k));
    fputs("no newline", out);
    fclose(out);
  }
  pt_shared_file file = {0};
  MUST(pt_shared_open(ctx, &file, path));
  for (int k = 0; k < LINES; k++) expect_line(&file, numbered_line(k));
  expect_line(&file, "no newline");
  expect_line(&file, NULL);
  CHECK(file.line == LINES + 1);
  pt_shared_close(&file);
}

TEST(a_missing_file_is_refused_on_all_ranks) {
  pt_shared_file file = {0};
  CHECK(pt_shared_open(ctx, &file, TEST_DATA "/missing") == PT_ERR_INPUT && message_has("missing"));
  pt_shared_close(&file);
}

typedef struct {
  int rank, given;
} pieces;

/* Rank r has (r + 2) % 3 of them. */
static size_t next_piece(void *state, char *piece) {
  pieces *mine = state;
  if (mine->given == (mine->rank + 2) % 3) return 0;
  return (size_t)snprintf(piece, PT_PIECE_BYTES, "%d.%d\n", mine->rank, mine->given++);
}

TEST(a_journal_keeps_the_order_of_calls_and_of_ranks) {
  const char *path = test_file(ctx);
  pt_journal journal = {0};
  for (int opening = 0; opening < 3; opening++) {
    MUST(pt_journal_open(ctx, &journal, path, opening == 2));
    pt_journal_print(&journal, "opening %d\n", opening);
    MUST(pt_journal_gather(ctx, &journal, next_piece, &(pieces){ctx->rank}));
    pt_journal_close(&journal);
  }
  pt_journal_print(&journal, "discarded\n");
  CHECK(pt_journal_flush(ctx, &journal) == PT_OK);

  pt_shared_file file = {0};
  char text[32];
  MUST(pt_shared_open(ctx, &file, path));
  for (int opening = 1; opening < 3; opening++) {
    snprintf(text, sizeof text, "opening %d", opening);
    expect_line(&file, text);
    for (int rank = 0; rank < ctx->ranks; rank++)
      for (int k = 0; k < (rank + 2) % 3; k++) {
        snprintf(text, sizeof text, "%d.%d", rank, k);
        expect_line(&file, text);
      }
  }
  expect_line(&file, NULL);
  pt_shared_close(&file);
}

TEST(a_journal_that_cannot_be_written_fails_on_all_ranks) {
  pt_journal journal = {0};
  CHECK(pt_journal_open(ctx, &journal, TEST_DATA "/missing/log", false) == PT_ERR_OUTPUT);
  MUST(pt_journal_open(ctx, &journal, "/dev/full", true));
  pt_journal_print(&journal, "a line\n");
  CHECK(pt_journal_flush(ctx, &journal) == PT_ERR_OUTPUT && message_has("/dev/full"));
  pt_journal_close(&journal);
}
