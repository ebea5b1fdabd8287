spec:
  volumeClaimTemplates:
  - metadata: {name: a, $patch: delete}
