: Starts from the steady state of a nonlinear equation, and keeps it.

NEURON {
  SUFFIX settled
  NONSPECIFIC_CURRENT i
  RANGE gbar
  GLOBAL drive
}

PARAMETER { gbar = 0.0001 }
ASSIGNED { v i drive }
STATE { x }

INITIAL { SOLVE change STEADYSTATE derivimplicit }

BREAKPOINT { i = gbar * x * (v + 70) }

DERIVATIVE change {
  drive = 1 / (1 + exp(-(v + 50) / 10))
  x' = drive - 2 * x / (1 + x)
}
