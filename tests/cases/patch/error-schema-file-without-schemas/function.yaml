# A file in schemas that defines nothing is a mistake.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-schema-file-without-schemas
schemas: [resources.yaml]
patches:
- path: patch.yaml
  target: {name: web}
