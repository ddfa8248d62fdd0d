: An electrode with a resistance, which an event or the clock switches on.

NEURON {
  POINT_PROCESS electrode
  ELECTRODE_CURRENT i
  RANGE onset, target
}

PARAMETER { onset = 4  target = 0 }
ASSIGNED { v i }
STATE { g }

BREAKPOINT {
  SOLVE fade METHOD cnexp
  if (at_time(onset)) { state_discontinuity(g, g + 0.02) }
  i = g * (target - v) + 0.01 * sin(t)
}

DERIVATIVE fade { g' = -g / 5 }

NET_RECEIVE(weight) { g = weight }
