resources: [../staging]
namespace: shop
patches:
- path: scale.yaml
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --audit}
