spec:
  volumes:
  - {name: a, emptyDir: {}}
  - {name: a, $patch: delete}
