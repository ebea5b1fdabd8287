# A pointer to no field is refused, with the nearest one.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: embedded-missing-field-refused
patches:
- path: patch.yaml
  target: {name: web}
  embedded: /data/app.yml
