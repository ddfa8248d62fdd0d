: Asks for cnexp although its equation is not linear, and so gets derivimplicit.

NEURON {
  SUFFIX fallback
  NONSPECIFIC_CURRENT i
  RANGE gbar
}

PARAMETER { gbar = 0.0001 }
ASSIGNED { v i }
STATE { x }

BREAKPOINT {
  SOLVE change METHOD cnexp
  i = gbar * x * (v + 70)
}

DERIVATIVE change { x' = 1 / (1 + exp(-(v + 50) / 10)) - 2 * x / (1 + x) }
