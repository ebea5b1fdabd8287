spec:
  volumes:
  - secret: {}
