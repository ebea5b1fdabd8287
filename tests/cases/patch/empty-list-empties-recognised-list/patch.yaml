spec:
  containers:
  - {name: a, env: []}
