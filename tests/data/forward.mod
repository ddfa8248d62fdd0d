: Euler's method, in which all equations see the old states.

NEURON {
  SUFFIX forward
  NONSPECIFIC_CURRENT i
  RANGE gbar
}

PARAMETER { gbar = 0.0001 }
ASSIGNED { v i }
STATE { x w }

INITIAL { x = 1 }

BREAKPOINT {
  SOLVE change METHOD euler
  i = gbar * x * x * (v + 60)
}

DERIVATIVE change {
  x' = -w - 0.1 * x
  w' = x + (v + 65) / 100 - 0.1 * w * w
}
