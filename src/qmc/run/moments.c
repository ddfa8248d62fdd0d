#include "qmc/run/moments.h"

#include <string.h>

#include "comm/collective.h"
#include "device/real.h"
#include <partita/loops.h>

#include "numeric/bits.h"

enum { CHUNK_SAMPLES = 4096, MOST_BITS = 50 };

/* One coefficient's part in a variable. */
typedef struct {
  int64_t coefficient;
  double factor;
} ingredient;

struct qmc_sample_store {
  pt_buffer recipes, starts; /* the ingredients of each member of X */
  pt_buffer columns;         /* [X, then Y][capacity] */
  pt_buffer words, scales, weights;
  int64_t capacity;
};

static pt_status add_ingredients(const qmc_input *input, int32_t variable, pt_list *recipes) {
  const qmc_listing *listings = input->listings.items;
  for (const qmc_listing *own = listings; own < listings + input->listings.count; own++) {
    const int32_t position = variable - own->variable;
    if (own->variable < 0 || position < 0 || position >= own->count) continue;
    const qmc_term *term = &input->system.terms[own->term];
    for (int32_t c = 0; c < term->count; c++) {
      const ingredient found = {term->first + c,
                                term->map[(int64_t)(own->first + position) * term->count + c]};
      if (found.factor != 0) PT_PASS(PT_APPEND(recipes, found));
    }
  }
  return PT_OK;
}

static pt_status create_store(const qmc_moments *m, const qmc_crowd *crowd, const pt_list *recipes,
                              qmc_sample_store *store) {
  const pt_place *place = &crowd->place;
  const size_t word = sizeof(double);
  store->capacity = m->chunk_steps * qmc_crowd_size(crowd);
  PT_PASS(pt_buffer_create_from(&store->recipes, place, recipes->items, recipes->count,
                                sizeof(ingredient)));
  PT_PASS(pt_buffer_create_from(&store->starts, place, m->words, m->size + 1, word));
  PT_PASS(pt_buffer_create(&store->columns, place, 2 * m->size * store->capacity, word));
  PT_PASS(pt_buffer_create_staged(&store->words, place, 2 * m->size * m->size, word));
  PT_PASS(pt_buffer_create_staged(&store->scales, place, 2 * m->size, word));
  return pt_buffer_create_staged(&store->weights, place, store->capacity, word);
}

pt_status pt_qmc_moments_create(qmc_moments *m, const qmc_input *input, int64_t walkers,
                                int64_t steps) {
  const qmc_population *all = m->population;
  pt_list recipes = {0};
  pt_status status;
  m->size = 1 + input->variable_count;
  m->chunk_steps = pt_min(steps, pt_divide_up(CHUNK_SAMPLES, walkers));
  PT_TRY(PT_NEW(m->sums, 2 * m->size * m->size));
  PT_TRY(PT_NEW(m->words, 2 * m->size * m->size));
  PT_TRY(PT_NEW(m->stores, all->parts));
  for (int32_t variable = 0; variable < input->variable_count; variable++) {
    PT_TRY(add_ingredients(input, variable, &recipes));
    m->words[variable + 2] = recipes.count;
  }
  for (int part = 0; part < all->parts; part++)
    PT_TRY(create_store(m, &all->crowds[part], &recipes, &m->stores[part]));
done:
  pt_list_free(&recipes);
  return pt_agree(all->ctx, status);
}

void pt_qmc_moments_destroy(qmc_moments *m) {
  for (int part = 0; m->stores && part < m->population->parts; part++) {
    qmc_sample_store *s = &m->stores[part];
    pt_buffer *all[] = {&s->recipes, &s->starts, &s->columns, &s->words, &s->scales, &s->weights};
    for (size_t k = 0; k < PT_COUNT_OF(all); k++) pt_buffer_destroy(all[k]);
  }
  pt_free(m->stores), pt_free(m->words), pt_free(m->sums);
}

/* A part's waiting samples, as its kernels see them. */
typedef struct {
  double *columns;
  int64_t size, capacity, count;
} chunk;

static chunk chunk_of(const qmc_moments *m, const qmc_crowd *crowd, int part) {
  return (chunk){m->stores[part].columns.data, m->size, m->stores[part].capacity,
                 m->waiting_steps * qmc_crowd_size(crowd)};
}

static pt_status store_step(qmc_crowd *crowd, int part, void *argument) {
  const qmc_moments *m = argument;
  const chunk c = chunk_of(m, crowd, part);
  const ingredient *recipes = m->stores[part].recipes.data;
  const int64_t *starts = m->stores[part].starts.data, width = crowd->derivative_count;
  const double *derivatives = crowd->derivatives.data;
  PT_EACH(&crowd->place.exec, w, qmc_crowd_size(crowd), {
    const double *own = derivatives + w * width;
    for (int64_t i = 0; i < c.size; i++) {
      double x = i == 0, of_energy = 0;
      for (const ingredient *in = recipes + starts[i]; in < recipes + starts[i + 1]; in++) {
        x += in->factor * own[1 + in->coefficient];
        of_energy += in->factor * own[1 + width / 2 + in->coefficient];
      }
      c.columns[i * c.capacity + c.count + w] = x;
      c.columns[(c.size + i) * c.capacity + c.count + w] = own[0] * x + of_energy;
    }
  });
  return PT_OK;
}

void pt_qmc_moments_store(qmc_moments *m) {
  pt_qmc_each_crowd(m->population, "optimise", store_step, m);
  m->waiting_steps++;
}

/* As bits, whose order is that of the sizes, with NaN above all. */
static pt_status find_largest(qmc_crowd *crowd, int part, void *argument) {
  const qmc_moments *m = argument;
  const chunk c = chunk_of(m, crowd, part);
  const pt_buffer *words = &m->stores[part].words;
  int64_t *largest = words->data;
  PT_EACH(&crowd->place.exec, j, 2 * c.size, {
    int64_t most = 0;
    for (int64_t k = 0; k < c.count; k++)
      most = pt_max(most, (int64_t)(pt_bits_of(c.columns[j * c.capacity + k]) & INT64_MAX));
    largest[j] = most;
  });
  pt_download(&crowd->place, words->host, largest, 2 * (size_t)c.size * sizeof *largest);
  return PT_OK;
}

static pt_status add_products(qmc_crowd *crowd, int part, void *argument) {
  const qmc_moments *m = argument;
  const qmc_sample_store *store = &m->stores[part];
  const chunk c = chunk_of(m, crowd, part);
  const double *scales = store->scales.data;
  uint64_t *sums = store->words.data;
  pt_upload(&crowd->place, store->scales.data, store->scales.host, store->scales.bytes);
  PT_EACH(&crowd->place.exec, entry, 2 * c.size * c.size, {
    const int64_t i = entry / (2 * c.size), j = entry % (2 * c.size), count = j < i ? 0 : c.count;
    const double *x = c.columns + i * c.capacity, *y = c.columns + j * c.capacity;
    const double scale = scales[i] * scales[j];
    uint64_t sum = 0;
    for (int64_t k = 0; k < count; k++) sum += pt_bits_of(x[k] * y[k] * scale + PT_ROUNDER);
    sums[entry] = sum - (uint64_t)count * pt_bits_of(PT_ROUNDER);
  });
  pt_download(&crowd->place, store->words.host, sums, store->words.bytes);
  return PT_OK;
}

/* Leaves them in every store, and says whether all samples are finite. */
static bool agree_on_scales(qmc_moments *m, int64_t samples) {
  qmc_population *all = m->population;
  const int bits = (int)pt_min(MOST_BITS, 61 - ilogb((double)samples)) / 2;
  pt_qmc_each_crowd(all, "optimise", find_largest, m);
  for (int64_t j = 0; j < 2 * m->size; j++) {
    m->words[j] = (int64_t)pt_bits_of(0x1p-200);
    for (int part = 0; part < all->parts; part++)
      m->words[j] = pt_max(m->words[j], ((const int64_t *)m->stores[part].words.host)[j]);
  }
  pt_maxima(all->ctx, m->words, 2 * (int)m->size);
  for (int64_t j = 0; j < 2 * m->size; j++) {
    const double largest = pt_double_of((uint64_t)m->words[j]);
    if (!(largest < 0x1p200)) return false;
    for (int part = 0; part < all->parts; part++)
      ((double *)m->stores[part].scales.host)[j] = ldexp(1, bits - 1 - ilogb(largest));
  }
  return true;
}

bool pt_qmc_moments_add(qmc_moments *m, int64_t walkers) {
  qmc_population *all = m->population;
  const int64_t n = m->size, entries = 2 * n * n;
  if (!agree_on_scales(m, m->waiting_steps * walkers)) return false;
  pt_qmc_each_crowd(all, "optimise", add_products, m);
  memset(m->words, 0, (size_t)entries * sizeof *m->words);
  for (int part = 0; part < all->parts; part++)
    for (int64_t k = 0; k < entries; k++)
      m->words[k] += ((const int64_t *)m->stores[part].words.host)[k];
  pt_totals(all->ctx, m->words, (int)entries);
  const double *scales = m->stores->scales.host;
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j < 2 * n; j++)
      m->sums[2 * n * i + j] +=
          (double)m->words[j < i ? 2 * n * j + i : 2 * n * i + j] / (scales[i] * scales[j]);
  return true;
}

static pt_status add_weights(qmc_crowd *crowd, int part, void *argument) {
  const qmc_moments *m = argument;
  const qmc_sample_store *store = &m->stores[part];
  const chunk c = chunk_of(m, crowd, part);
  const double *change = store->scales.data, *found = store->weights.host;
  double *weights = store->weights.data;
  pt_upload(&crowd->place, store->scales.data, store->scales.host, store->scales.bytes);
  PT_EACH(&crowd->place.exec, k, c.count, {
    double log = 0;
    for (int64_t i = 0; i < c.size; i++) log += change[i] * c.columns[i * c.capacity + k];
    weights[k] = pt_real_exp(2 * log);
  });
  pt_download(&crowd->place, store->weights.host, weights, (size_t)c.count * sizeof *weights);
  for (int64_t k = 0; k < c.count; k++) {
    pt_exact_add(&crowd->sums[0], found[k]);
    pt_exact_add(&crowd->sums[1], found[k] * found[k]);
  }
  pt_exact_add(&crowd->sums[2], (double)c.count);
  return PT_OK;
}

double pt_qmc_effective_share(qmc_moments *m, const double *change) {
  double sums[QMC_SUMS];
  for (int part = 0; part < m->population->parts; part++)
    memcpy(m->stores[part].scales.host, change, (size_t)m->size * sizeof *change);
  pt_qmc_each_crowd(m->population, "optimise", add_weights, m);
  pt_qmc_population_total(m->population, sums);
  return sums[0] * sums[0] / (sums[1] * sums[2]);
}
