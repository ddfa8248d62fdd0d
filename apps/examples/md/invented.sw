# UNITS: metal COMMENT: Roughly like silicon; for examples, not for research.
# epsilon, sigma, a, lambda, gamma, cos0, A, B, p, q, tolerance
Si Si Si 2.2 2.1 1.8 21 1.2 -0.3333 7 0.6 4 0 0
