spec:
  values: {$schema: a, $ref: b}
