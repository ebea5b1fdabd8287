# A value reaches the program as it was spelled, whatever YAML takes it for.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  set:
  - {name: n, value: [1.10, 0400, on, ""]}
  - {name: verbose}
