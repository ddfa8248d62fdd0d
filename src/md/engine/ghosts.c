/* Choosing the images of atoms that each part needs, and keeping them up to date. Every ghost comes
 * straight from its owner, however thin the bricks or the box between them. */
#include "md/engine/engine.h"

enum { MOST_IMAGES = 1 << 20, MOST_SHIFT = 10000 };

typedef struct {
  pt_xyz fractions;
  int64_t atom;
} border_atom;

/* The ghosts' reach in fractions of each edge, with room for rounding. */
static pt_xyz margin_of(const pt_engine *engine) {
  const pt_xyz widths = pt_widths(&engine->frame.edges);
  pt_xyz margin;
  for (int k = 0; k < 3; k++) margin.at[k] = engine->ghost_reach / widths.at[k] * (1 + 1e-9) + 1e-9;
  return margin;
}

static pt_status check_margin(const pt_frame *frame, pt_xyz margin) {
  double images = 1, largest = 0;
  for (int k = 0; k < 3; k++) {
    if (!frame->periodic[k]) continue;
    images *= 1 + 2 * margin.at[k];
    largest = fmax(largest, margin.at[k]);
  }
  if (images < (double)MOST_IMAGES && largest < (double)MOST_SHIFT) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "the cutoff reaches %.3g periodic images of the box; check the units of both",
                 images);
}

pt_status pt_consign(pt_workspace *work, int peer, pt_ghost_source source) {
  pt_consignment *all = work->consignments.items;
  int64_t k = 0;
  while (k < work->consignments.count && all[k].peer != peer) k++;
  if (k == work->consignments.count) {
    const pt_consignment fresh = {.peer = peer};
    PT_PASS(PT_APPEND(&work->consignments, fresh));
    all = work->consignments.items;
  }
  return PT_APPEND(&all[k].sources, source);
}

/* `near` has room for every part. */
static pt_status consign_images(const pt_engine *engine, pt_workspace *work, pt_xyz margin,
                                const border_atom *border, int *near) {
  int first[3] = {0}, last[3] = {0}, shift[3];
  for (int k = 0; k < 3; k++) {
    if (!engine->frame.periodic[k]) continue;
    first[k] = -(int)pt_floor(margin.at[k] + border->fractions.at[k]);
    last[k] = (int)pt_floor(1 + margin.at[k] - border->fractions.at[k]);
  }
  for (shift[2] = first[2]; shift[2] <= last[2]; shift[2]++) {
    for (shift[1] = first[1]; shift[1] <= last[1]; shift[1]++) {
      for (shift[0] = first[0]; shift[0] <= last[0]; shift[0]++) {
        const pt_ghost_source source = {(int32_t)border->atom,
                                        {(int16_t)shift[0], (int16_t)shift[1], (int16_t)shift[2]}};
        const pt_xyz image = pt_plus(border->fractions, (pt_xyz){{shift[0], shift[1], shift[2]}});
        const int itself = shift[0] || shift[1] || shift[2] ? -1 : work->number;
        for (int k = pt_parts_near(&engine->domain, image, margin, near) - 1; k >= 0; k--)
          if (near[k] != itself) PT_PASS(pt_consign(work, near[k], source));
      }
    }
  }
  return PT_OK;
}

/* What lies in it is near no other brick, and no periodic face. */
static pt_brick core_of(const pt_engine *engine, int part, pt_xyz margin) {
  pt_brick core = pt_brick_of(&engine->domain, part);
  for (int k = 0; k < 3; k++) {
    const bool periodic = engine->frame.periodic[k];
    core.lo.at[k] = (periodic ? fmax(core.lo.at[k], 0) : core.lo.at[k]) + margin.at[k];
    core.hi.at[k] = (periodic ? fmin(core.hi.at[k], 1) : core.hi.at[k]) - margin.at[k];
  }
  return core;
}

pt_status pt_consign_border(pt_md *md, pt_workspace *work) {
  const pt_engine *engine = md->engine;
  const pt_frame frame = engine->frame;
  const pt_xyz margin = margin_of(engine);
  const pt_brick core = core_of(engine, work->number, margin);
  for (int64_t k = 0; k < work->consignments.count; k++)
    ((pt_consignment *)work->consignments.items)[k].sources.count = 0;
  if (engine->ghost_reach == 0) return PT_OK;
  PT_PASS(check_margin(&frame, margin));
  PT_PASS(
      pt_buffer_reserve_staged(&work->staged, work->place, work->sites.owned, sizeof(border_atom)));

  const pt_site *sites = work->sites.sites.data;
  pt_findings *findings = work->part->findings;
  border_atom *border = work->staged.data;
  pt_findings_begin(work->part);
  PT_EACH(&work->place->exec, i, work->sites.owned, {
    const pt_xyz fractions = pt_fractions_of(&frame, sites[i].xyz);
    if (!pt_brick_holds(&core, fractions))
      border[PT_TAKE_TICKET(&findings->count)] = (border_atom){fractions, i};
  });
  pt_findings_end(work->part);
  const int32_t count = work->part->found.count;
  pt_download(work->place, work->staged.host, border, (size_t)count * sizeof *border);

  int *near = NULL;
  pt_status status = PT_NEW(near, engine->domain.layout.parts);
  for (int32_t k = 0; k < count && status == PT_OK; k++)
    status = consign_images(engine, work, margin, (const border_atom *)work->staged.host + k, near);
  pt_free(near);
  return status;
}

static pt_status make_offer(pt_md *md, pt_workspace *work) {
  const pt_consignment *all = work->consignments.items;
  int64_t count = 0, at = 0;
  for (int64_t k = 0; k < work->consignments.count; k++) count += all[k].sources.count;
  work->offer.count = 0;
  pt_halo_item *items = pt_list_extend(&work->offer, count, sizeof *items);
  if (!items) return PT_ERR_MEMORY;
  PT_PASS(pt_buffer_reserve_staged(&work->sources, work->place, count, sizeof(pt_ghost_source)));
  pt_ghost_source *sources = work->sources.host;
  for (int64_t k = 0; k < work->consignments.count; k++) {
    for (int64_t s = 0; s < all[k].sources.count; s++, at++) {
      sources[at] = ((const pt_ghost_source *)all[k].sources.items)[s];
      items[at] = (pt_halo_item){all[k].peer, sources[at].atom};
    }
  }
  pt_upload(work->place, work->sources.data, sources, (size_t)count * sizeof *sources);
  md->engine->offers[work - md->engine->work] = (pt_halo_offer){items, count, work->sites.owned};
  return PT_OK;
}

/* Keeps the own atoms' items. */
static pt_status extend(pt_buffer *buffer, const pt_place *place, const pt_sites *sites,
                        int64_t words) {
  const int64_t needed = (sites->owned + sites->ghosts) * words;
  if (buffer->bytes > (size_t)needed * sizeof(uint64_t)) return PT_OK;
  pt_buffer larger = {0};
  PT_PASS(pt_buffer_reserve(&larger, place, needed, sizeof(uint64_t)));
  pt_copy_words(place, larger.data, buffer->data, sites->owned * words);
  pt_buffer_destroy(buffer);
  *buffer = larger;
  return PT_OK;
}

static pt_status make_room(pt_md *md, pt_workspace *work) {
  pt_sites *sites = &work->sites;
  sites->ghosts = pt_halo_ghost_count(md->engine->halo, (int)(work - md->engine->work));
  if (sites->owned + sites->ghosts >= PT_MOST_SITES)
    return PT_FAIL(PT_ERR_INPUT, "one part would hold %" PRId64 " ghost atoms; use more ranks",
                   sites->ghosts);
  PT_PASS(extend(&sites->sites, work->place, sites, PT_SITE_DOUBLES));
  PT_PASS(extend(&sites->identities, work->place, sites, 2));
  if (md->neighbor.exclusions.needs_molecules)
    PT_PASS(extend(&sites->molecules, work->place, sites, 1));
  return extend(&sites->values, work->place, sites, 1);
}

static void pack_sites(void *argument, int k, double *outbox) {
  const pt_engine *engine = ((const pt_md *)argument)->engine;
  const pt_workspace *work = &engine->work[k];
  const pt_edges edges = engine->frame.edges;
  const pt_ghost_source *sources = work->sources.data;
  const pt_site *sites = work->sites.sites.data;
  pt_site *images = (pt_site *)outbox;
  PT_FOR(&work->place->exec, i, work->offer.count, {
    const int16_t *shift = sources[i].shift;
    const pt_xyz offset = pt_along(&edges, (pt_xyz){{shift[0], shift[1], shift[2]}});
    images[i] = (pt_site){pt_plus(sites[sources[i].atom].xyz, offset), 0};
  });
}

static void exchange(pt_md *md, size_t array, pt_halo_tasks tasks) {
  pt_engine *engine = md->engine;
  for (int k = 0; k < md->part_count; k++)
    engine->exchanged[k] =
        ((const pt_buffer *)((const char *)&engine->work[k].sites + array))->data;
  pt_halo_run(engine->halo, engine->exchanged, &tasks);
}

void pt_exchange_sites(pt_md *md, pt_halo_tasks tasks) {
  tasks.before = (pt_task){.argument = md, .timer = md->engine->timers.ghosts};
  tasks.width = PT_SITE_DOUBLES;
  tasks.pack = pack_sites;
  exchange(md, offsetof(pt_sites, sites), tasks);
}

void pt_exchange_values(pt_md *md, pt_halo_tasks tasks) {
  exchange(md, offsetof(pt_sites, values), tasks);
}

pt_status pt_deliver_ghosts(pt_md *md, pt_status status) {
  pt_engine *engine = md->engine;
  const double started = pt_now();
  if (status == PT_OK) status = pt_on_workspaces(md, make_offer, NULL);
  PT_PASS(pt_halo_replan(engine->halo, &engine->domain.layout, engine->offers, status));
  PT_PASS(pt_agree(md->ctx, pt_on_workspaces(md, make_room, NULL)));
  pt_timer_stop(engine->timers.ghosts, started);
  const pt_halo_tasks alone = {.before = {.timer = engine->timers.ghosts}};
  pt_exchange_sites(md, alone);
  exchange(md, offsetof(pt_sites, identities), (pt_halo_tasks){alone.before, .width = 2});
  if (md->pair.style && md->pair.style->charged) pt_exchange_values(md, alone);
  if (md->neighbor.exclusions.needs_molecules) exchange(md, offsetof(pt_sites, molecules), alone);
  return PT_OK;
}
