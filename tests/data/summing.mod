: A synapse that is linear, so that several at one place may be made one. It carries sodium.

NEURON {
  POINT_PROCESS summing
  USEION na READ ena WRITE ina
  RANGE rise, fall
}

PARAMETER { rise = 0.5  fall = 3 }
ASSIGNED { v ena ina factor }
STATE { a b }

INITIAL { factor = fall / (fall - rise) }

BREAKPOINT {
  SOLVE decay METHOD cnexp
  ina = b * (v - ena)
}

DERIVATIVE decay {
  a' = -a / rise
  b' = a - b / fall
}

NET_RECEIVE(weight) { a = a + weight * factor }
