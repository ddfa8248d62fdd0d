#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/options.h"
#include "comm/placement.h"
#include "support/harness.h"

TEST(option_structs_can_grow_in_both_directions) {
  struct {
    size_t size;
    int64_t old_field, new_field;
  } theirs = {2 * sizeof(int64_t), 5, 7}, ours = {1, 1, 1};
  CHECK(pt_options_read(&ours, sizeof ours, &theirs, "options") == PT_OK);
  CHECK(ours.old_field == 5 && ours.new_field == 0);

  theirs.size = sizeof theirs;
  CHECK(pt_options_read(&ours, 2 * sizeof(int64_t), &theirs, "options") == PT_ERR_INPUT);
  theirs.new_field = 0;
  CHECK(pt_options_read(&ours, 2 * sizeof(int64_t), &theirs, "options") == PT_OK);
  theirs.size = 0;
  CHECK(pt_options_read(&ours, sizeof ours, &theirs, "options") == PT_ERR_INPUT);
}

TEST(a_message_is_one_line_with_file_and_line) {
  CHECK(PT_REFUSE("a.mtx", 7, "found '%s'", "x\ny\033") == PT_ERR_INPUT);
  CHECK(strcmp(pt_error_message(), "a.mtx:7: found 'x?y?'") == 0);
}

TEST(a_batch_job_gets_a_line_now_and_then) {
  char text[512] = "";
  FILE *log = fmemopen(text, sizeof text, "w");
  REQUIRE(log);
  pt_progress progress = pt_progress_begin(log, 100);
  for (int second = 0; second <= 20; second++)
    if (pt_progress_due(&progress, 100 + second))
      pt_progress_show(&progress, 100 + second, second / 160.0, "step %d", second);
  pt_progress_end(&progress);
  fclose(log);
  CHECK(strcmp(text, "partita: 3%, step 5, 3 min left\n"
                     "partita: 6%, step 10, 2 min left\n"
                     "partita: 12%, step 20, 2 min left\n") == 0);
}

TEST(a_terminal_gets_a_bar) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
  FILE *log = fopen(ptsname(screen), "w");
  REQUIRE(log);
  pt_progress progress = pt_progress_begin(log, 0);
  CHECK(!pt_progress_due(&progress, 0.1) && pt_progress_due(&progress, 1));
  pt_progress_show(&progress, 10, 0.25, "step %d", 1);
  char text[128] = "";
  CHECK(read(screen, text, sizeof text - 1) > 0);
  CHECK(strcmp(text, "\r\033[K[####            ] step 1, 30 s left") == 0);
  fclose(log);
  close(screen);
}

TEST(a_nodes_devices_are_all_used_and_evenly) {
  for (int devices = 1; devices <= 8; devices++)
    for (int ranks = 1; ranks <= 20; ranks++) {
      int users[8] = {0};
      for (int rank = 0; rank < ranks; rank++) {
        const pt_device_share share = pt_share_devices(rank, ranks, devices, 0);
        CHECK(share.count >= pt_max(1, devices / ranks) &&
              share.count <= pt_divide_up(devices, ranks));
        for (int k = 0; k < share.count; k++) users[(share.first + k) % devices]++;
      }
      for (int k = 0; k < devices; k++)
        CHECK(users[k] >= pt_max(1, ranks / devices) && users[k] <= pt_divide_up(ranks, devices));
    }
  CHECK(pt_share_devices(1, 2, 4, 2).first == 2);
  CHECK(pt_share_devices(1, 2, 4, PT_HOST_ONLY).count == 0);
}
