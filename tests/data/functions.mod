: Functions, operators and named constants. Without currents, BREAKPOINT runs with the states.

NEURON {
  SUFFIX functions
  RANGE size, circular, inverse, hyperbolic, rounded, powers, logic, physical, pulses
}

UNITS {
  (molar) = (1/liter)
  (mM) = (millimolar)
  F = (faraday) (kilocoulombs)
  R = (k-mole) (joule/degC)
  GAS = (R) (joule/kelvin)
  CHARGE_OF_ONE = (e) (1-19 coulomb)
  BOLTZMANN = (k) (1-23 joule/K)
  PI = (pi) (1)
  PER_CUBE = (mM) (1/micron3)
  PLAIN = 96520 (coul)
}

PARAMETER { size = 1 }
ASSIGNED { v circular inverse hyperbolic rounded powers logic physical pulses }

INITIAL { pulses = 0 }

BREAKPOINT {
  LOCAL x
  x = size * (v + 30) / 90
  circular = sin(9 * x) + cos(7 * x) + tan(x)
  inverse = asin(x) + acos(x / 2) + atan(5 * x) + atan2(x, cos(9 * x))
  hyperbolic = sinh(3 * x) + cosh(x) + tanh(4 * x) + log10(2 + x) + log(3 + x) + sqrt(fabs(x))
  rounded = floor(7 * x) + 0.1 * ceil(5 * x) + fmod(9 * x, 0.7)
  powers = -x^2 + 2^-x^2 + (1 + x)^-3 + pow(2 + x, x) + (-2)^floor(3 * x) - 8 / 4 / 2
  logic = (x > 0) + 2 * (x <= 0.1 && x != 0) + 4 * !(x < -0.2 || x >= 0.3) + 8 * (floor(4 * x) == 0)
  physical = (F - 96.485) * 1e3 + (R - 8.3144) * 1e4 + (GAS - 8.3144) * 1e4 + (PI - 3.1415) * 1e4
  physical = physical + (CHARGE_OF_ONE - 1.6021) * 1e4 + (BOLTZMANN - 1.3806) * 1e4
  physical = physical + PER_CUBE * 1e18 + PLAIN / 1e5
  pulses = pulses + t * at_time(3.01)
}
