# Each entry that YAML or a space has split wrongly is named, with the way out.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  set: [--a=b,c, "--port 80"]
  add: [--skip=x,-y]
  prepend:
  - --header=a: b
  - {name: --v, value: "2"}
