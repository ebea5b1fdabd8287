spec:
  hosts: [b, a]
  doors:
  - {number: 1, open: true}
