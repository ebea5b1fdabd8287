spec:
  topologySpreadConstraints:
  - {topologyKey: zone, $patch: delete}
