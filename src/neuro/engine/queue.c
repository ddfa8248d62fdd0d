#include "neuro/engine/queue.h"

#include "base/integers.h"

static int compare_arrivals(const void *a, const void *b) {
  const pt_arrival *p = a, *q = b;
  if (p->step != q->step) return p->step - q->step;
  if (p->group != q->group) return p->group - q->group;
  if (p->instance != q->instance) return p->instance - q->instance;
  return p->time != q->time ? PT_COMPARE(p->time, q->time) : PT_COMPARE(p->edge, q->edge);
}

static pt_status take_due(pt_queue *queue, const double *limits, int steps) {
  pt_arrival *waiting = queue->waiting.items;
  int64_t left = 0;
  for (int64_t k = 0; k < queue->waiting.count; k++) {
    pt_arrival arrival = waiting[k];
    if (arrival.time > limits[steps - 1]) {
      waiting[left++] = arrival;
      continue;
    }
    while (arrival.time > limits[arrival.step]) arrival.step++;
    PT_PASS(PT_APPEND(&queue->due, arrival));
  }
  queue->waiting.count = left;
  return PT_OK;
}

pt_status pt_queue_release(pt_queue *queue, const pt_place *place, const double *limits,
                           int steps) {
  queue->due.count = queue->batches.count = 0;
  PT_PASS(take_due(queue, limits, steps));
  const pt_arrival *due = queue->due.items;
  const int64_t count = queue->due.count;
  if (count == 0) return PT_OK;
  pt_list_sort(&queue->due, sizeof *due, compare_arrivals);
  PT_PASS(pt_buffer_reserve_staged(&queue->events, place, count, sizeof(pt_event)));
  pt_event *events = queue->events.host;
  for (int64_t k = 0, first = 0; k < count; k++) {
    events[k] = (pt_event){due[k].time, due[k].weight, due[k].instance};
    if (k + 1 < count && due[k + 1].step == due[k].step && due[k + 1].group == due[k].group)
      continue;
    const pt_batch batch = {due[k].step, due[k].group, first, k + 1 - first};
    PT_PASS(PT_APPEND(&queue->batches, batch));
    first = k + 1;
  }
  pt_upload(place, queue->events.data, events, (size_t)count * sizeof *events);
  return PT_OK;
}

void pt_queue_destroy(pt_queue *queue) {
  pt_list_free(&queue->waiting);
  pt_list_free(&queue->due);
  pt_list_free(&queue->batches);
  pt_buffer_destroy(&queue->events);
}
