#include "md/fixes/chain.h"

#include <math.h>

void pt_chain_weigh(pt_chain *chain, double heat, double freedoms, double damping) {
  for (int j = 0; j < chain->links; j++)
    chain->masses[j] = (j ? 1 : freedoms) * heat * damping * damping;
}

static void pull_by_previous(pt_chain *chain, int j, double heat) {
  chain->pulls[j] =
      (chain->masses[j - 1] * chain->rates[j - 1] * chain->rates[j - 1] - heat) / chain->masses[j];
}

void pt_chain_start(pt_chain *chain, double heat) {
  for (int j = 1; j < chain->links; j++) pull_by_previous(chain, j, heat);
}

static void kick(pt_chain *chain, int j, double timestep, double kept) {
  const double drag = exp(-chain->rates[j + 1] * timestep / 8);
  chain->rates[j] = (chain->rates[j] * drag + chain->pulls[j] * timestep / 4) * kept * drag;
}

static void pull_first(pt_chain *chain, double excess) {
  chain->pulls[0] = chain->masses[0] > 0 ? excess / chain->masses[0] : 0;
}

double pt_chain_advance(pt_chain *chain, double twice_kinetic, double target, double heat,
                        double timestep) {
  pull_first(chain, twice_kinetic - target);
  for (int j = chain->links - 1; j >= 0; j--) kick(chain, j, timestep, 1 - timestep * chain->drag);
  const double factor = exp(-chain->rates[0] * timestep / 2);
  pull_first(chain, twice_kinetic * factor * factor - target);
  for (int j = 0; j < chain->links; j++) {
    chain->positions[j] += chain->rates[j] * timestep / 2;
    if (j) pull_by_previous(chain, j, heat);
    kick(chain, j, timestep, 1);
  }
  return factor;
}

double pt_chain_energy(const pt_chain *chain, double target, double heat) {
  double energy = 0;
  for (int j = 0; j < chain->links; j++)
    energy += (j ? heat : target) * chain->positions[j] +
              0.5 * chain->masses[j] * chain->rates[j] * chain->rates[j];
  return energy;
}

/* The reader's chain may have another length. */
void pt_chain_carry(pt_chain *chain, pt_tape *tape) {
  const int64_t links = pt_carried(tape, chain->links);
  for (int j = 0; j < links && tape->status == PT_OK; j++) {
    double *const fields[] = {chain->masses, chain->positions, chain->rates, chain->pulls},
                  unused = 0;
    for (int k = 0; k < 4; k++)
      pt_carry_words(tape, links == chain->links ? &fields[k][j] : &unused, 1);
  }
}
