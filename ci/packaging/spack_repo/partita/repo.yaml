repo:
  namespace: partita
  api: v2.0
