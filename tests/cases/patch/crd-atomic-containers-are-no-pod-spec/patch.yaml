spec:
  containers:
  - {name: b}
