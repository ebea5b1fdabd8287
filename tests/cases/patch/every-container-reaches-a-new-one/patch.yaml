spec:
  containers:
  - {name: "*", tty: true}
  - {name: b, image: b}
