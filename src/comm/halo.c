#include "comm/halo.h"

#include <sched.h>
#include <string.h>

#include "comm/halo_plan.h"
#include <partita/loops.h>

typedef struct {
  pt_halo *halo;
  double *const *own;
  const pt_halo_tasks *tasks;
  int width, requests;
  double seconds;
} exchange;

static size_t bytes_of(const exchange *x, int64_t values) {
  return (size_t)(values * x->width) * sizeof(double);
}

/* Where the host takes delivery of a receipt. */
static double *landing(const exchange *x, const pt_link *receipt) {
  const pt_halo_part *part = &x->halo->part[receipt->part];
  if (part->inbox) return part->inbox + receipt->at * x->width;
  const int64_t position = receipt->at - part->lower_ghosts;
  return x->own[receipt->part] + (position < 0 ? position : position + part->owned) * x->width;
}

static double *staged(const exchange *x, const pt_link *send) {
  return (double *)x->halo->part[send->part].outbox.host + send->at * x->width;
}

static void copy_from_local_parts(const exchange *x, int k) {
  const pt_halo_part *part = &x->halo->part[k];
  for (int64_t r = part->first_receipt; r < part->first_receipt + part->receipts; r++) {
    const pt_link *receipt = (const pt_link *)x->halo->receipts.items + r;
    if (receipt->source)
      memcpy(landing(x, receipt), staged(x, receipt->source), bytes_of(x, receipt->count));
  }
}

static pt_status run_before_and_pack(void *argument, int k) {
  const exchange *x = argument;
  const pt_halo_part *part = &x->halo->part[k];
  const pt_task *before = &x->tasks->before;
  if (before->run) before->run(before->argument, k);

  const int32_t *sent = part->sent_there.data;
  const double *own = x->own[k];
  const int64_t width = x->width;
  double *outbox = part->outbox.data;
  if (x->tasks->pack) x->tasks->pack(before->argument, k, outbox);
  else if (width == 1) PT_FOR(&part->place.exec, i, part->sent.count, outbox[i] = own[sent[i]];);
  else
    PT_FOR(&part->place.exec, i, part->sent.count, {
      for (int64_t w = 0; w < width; w++) outbox[i * width + w] = own[sent[i] * width + w];
    });
  pt_copy_words(&part->place, x->own[k] + (part->owned + part->ghosts) * width,
                outbox + part->kept.from * width, part->kept.count * width);
  return PT_OK;
}

static pt_status unpack_and_run_after(void *argument, int k) {
  const exchange *x = argument;
  const pt_task *after = &x->tasks->after;
  if (!x->halo->part[k].inbox) copy_from_local_parts(x, k);
  return after->run ? after->run(after->argument, k) : PT_OK;
}

static void download_range(const exchange *x, const pt_halo_part *part, int64_t begin,
                           int64_t end) {
  pt_download(&part->place, (double *)part->outbox.host + begin * x->width,
              (const double *)part->outbox.data + begin * x->width, bytes_of(x, end - begin));
}

static void start_messages(void *argument) {
  exchange *x = argument;
  pt_halo *halo = x->halo;
  pt_context *ctx = halo->ctx;
  MPI_Request *requests = (MPI_Request *)halo->requests.items;
  const double started = pt_now();
  for (int64_t k = 0; k < halo->receipts.count; k++) {
    const pt_link *receipt = (const pt_link *)halo->receipts.items + k;
    if (receipt->peer_rank == ctx->rank) continue;
    MPI_Irecv(landing(x, receipt), receipt->count * x->width, MPI_DOUBLE, receipt->peer_rank,
              PT_TAG_HALO, ctx->comm, &requests[x->requests++]);
  }
  for (int k = 0; k < halo->parts; k++) {
    const pt_halo_part *part = &halo->part[k];
    const int64_t kept_from = part->kept.count ? part->kept.from : 0;
    download_range(x, part, 0, kept_from);
    download_range(x, part, kept_from + part->kept.count, part->sent.count);
  }
  for (int64_t k = 0; k < halo->sends.count; k++) {
    const pt_link *send = (const pt_link *)halo->sends.items + k;
    if (send->peer_rank == ctx->rank) continue;
    MPI_Isend(staged(x, send), send->count * x->width, MPI_DOUBLE, send->peer_rank, PT_TAG_HALO,
              ctx->comm, &requests[x->requests++]);
    pt_count_sent(ctx, bytes_of(x, send->count));
  }
  x->seconds = pt_now() - started;
}

/* MPI waits by spinning, and the threads that drive devices may need the same core. */
static void wait_for_messages(const exchange *x) {
  MPI_Request *requests = (MPI_Request *)x->halo->requests.items;
  for (int arrived = 0; x->halo->ctx->devices && !arrived;) {
    MPI_Testall(x->requests, requests, &arrived, MPI_STATUSES_IGNORE);
    if (!arrived) sched_yield();
  }
  MPI_Waitall(x->requests, requests, MPI_STATUSES_IGNORE);
}

static void finish_messages(void *argument) {
  const exchange *x = argument;
  pt_halo *halo = x->halo;
  const double started = pt_now();
  pt_observe(halo->ctx, halo->timer->name, -1, true);
  wait_for_messages(x);
  for (int k = 0; k < halo->parts; k++) {
    const pt_halo_part *part = &halo->part[k];
    if (!part->inbox) continue;
    copy_from_local_parts(x, k);
    const int64_t lower = part->lower_ghosts, upper = part->ghosts - lower;
    pt_upload(&part->place, x->own[k] - lower * x->width, part->inbox, bytes_of(x, lower));
    pt_upload(&part->place, x->own[k] + part->owned * x->width, part->inbox + lower * x->width,
              bytes_of(x, upper));
  }
  pt_observe(halo->ctx, halo->timer->name, -1, false);
  pt_timer_stop(halo->timer, started - x->seconds);
}

void pt_halo_run(pt_halo *halo, double *const *own, const pt_halo_tasks *tasks) {
  pt_context *ctx = halo->ctx;
  exchange x = {.halo = halo, .own = own, .tasks = tasks, .width = tasks->width ? tasks->width : 1};
  const pt_task before = {run_before_and_pack, &x, tasks->before.timer, tasks->before.work};
  const pt_task after = {unpack_and_run_after, &x, tasks->after.timer, tasks->after.work};

  pt_run_parts(ctx, halo->parts, &before);
  const bool alone = halo->sends.count + halo->receipts.count == 0;
  if (!alone && tasks->during.run && !tasks->no_overlap) {
    pt_run_parts_during(ctx, halo->parts, &tasks->during,
                        &(pt_errand){start_messages, finish_messages, &x});
  } else {
    start_messages(&x);
    finish_messages(&x);
    if (tasks->during.run) pt_run_parts(ctx, halo->parts, &tasks->during);
  }
  pt_run_parts(ctx, halo->parts, &after);
}

typedef struct {
  pt_halo_task *run;
  void *user;
} users_task;

static pt_status run_users(void *argument, int part) {
  const users_task *task = argument;
  if (task->run) task->run(task->user, part);
  return PT_OK;
}

void pt_halo_exchange(pt_halo *halo, double *const *own, pt_halo_task *during, pt_halo_task *after,
                      void *user) {
  pt_halo_run(halo, own,
              &(pt_halo_tasks){.during = {run_users, &(users_task){during, user}},
                               .after = {run_users, &(users_task){after, user}},
                               .width = halo->widest});
}

static void send_back(exchange *x) {
  pt_halo *halo = x->halo;
  pt_context *ctx = halo->ctx;
  MPI_Request *requests = (MPI_Request *)halo->requests.items;
  for (int64_t k = 0; k < halo->sends.count; k++) {
    const pt_link *send = (const pt_link *)halo->sends.items + k;
    if (send->peer_rank == ctx->rank) continue;
    MPI_Irecv(staged(x, send), send->count * x->width, MPI_UINT64_T, send->peer_rank, PT_TAG_HALO,
              ctx->comm, &requests[x->requests++]);
  }
  for (int k = 0; k < halo->parts; k++) {
    const pt_halo_part *part = &halo->part[k];
    if (!part->inbox) continue;
    const int64_t lower = part->lower_ghosts, upper = part->ghosts - lower;
    pt_download(&part->place, part->inbox, x->own[k] - lower * x->width, bytes_of(x, lower));
    pt_download(&part->place, part->inbox + lower * x->width, x->own[k] + part->owned * x->width,
                bytes_of(x, upper));
  }
  for (int64_t k = 0; k < halo->receipts.count; k++) {
    const pt_link *receipt = (const pt_link *)halo->receipts.items + k;
    if (receipt->source) {
      memcpy(staged(x, receipt->source), landing(x, receipt), bytes_of(x, receipt->count));
      continue;
    }
    MPI_Isend(landing(x, receipt), receipt->count * x->width, MPI_UINT64_T, receipt->peer_rank,
              PT_TAG_HALO, ctx->comm, &requests[x->requests++]);
    pt_count_sent(ctx, bytes_of(x, receipt->count));
  }
  wait_for_messages(x);
}

static pt_status add_outbox(void *argument, int k) {
  const exchange *x = argument;
  const pt_halo_part *part = &x->halo->part[k];
  const int64_t width = x->width, kept = part->kept.count, from = kept ? part->kept.from : 0;
  const int32_t *sent = part->sent_there.data;
  const uint64_t *arrived = part->outbox.host;
  uint64_t *outbox = part->outbox.data, *own = (uint64_t *)x->own[k];
  pt_upload(&part->place, outbox, arrived, bytes_of(x, from));
  pt_upload(&part->place, outbox + (from + kept) * width, arrived + (from + kept) * width,
            bytes_of(x, part->sent.count - from - kept));
  const uint64_t *images = own + (part->owned + part->ghosts) * width;
  PT_EACH(&part->place.exec, i, part->sent.count, {
    const uint64_t *words =
        i >= from && i < from + kept ? images + (i - from) * width : outbox + i * width;
    for (int64_t w = 0; w < width; w++) PT_ADD_WORD(&own[sent[i] * width + w], words[w]);
  });
  return PT_OK;
}

void pt_halo_add_back(pt_halo *halo, uint64_t *const *own, int width) {
  exchange x = {.halo = halo, .own = (double *const *)own, .width = width};
  const double started = pt_now();
  send_back(&x);
  pt_run_parts(halo->ctx, halo->parts, &(pt_task){add_outbox, &x});
  pt_timer_stop(halo->timer, started);
}
