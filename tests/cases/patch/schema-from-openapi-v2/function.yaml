# An OpenAPI v2 file gives merge keys and types, also by reference to a built-in type.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: schema-from-openapi-v2
schemas: [openapi.json]
patches:
- path: patch.yaml
  target: {name: web}
