spec:
  volumes:
  - name: a
    emptyDir: {medium: null}
