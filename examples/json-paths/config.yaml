apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: paths
patches:
- target: {kind: Deployment, name: web}
  options: {createParents: true}
  patch: |
    - op: replace
      path: /spec/template/spec/containers/[name=proxy]/image
      value: proxy:2
    - op: add
      path: /spec/template/spec/containers/*/resources/limits/memory
      value: 256Mi
