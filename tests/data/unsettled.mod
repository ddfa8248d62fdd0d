: Being thread safe, it stays where it starts in NEURON, although it asks for its steady state.

NEURON {
  SUFFIX unsettled
  RANGE rate
}

PARAMETER { rate = 1 }
ASSIGNED { v }
STATE { x }

INITIAL {
  x = 0.001
  SOLVE change STEADYSTATE derivimplicit
}

BREAKPOINT { SOLVE change METHOD derivimplicit }

DERIVATIVE change { x' = rate * (v / 100 - x) }
