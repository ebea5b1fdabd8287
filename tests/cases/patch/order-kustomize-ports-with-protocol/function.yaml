# As in kustomize, ports that state a protocol stay put behind the new ones.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: order-kustomize-ports-with-protocol
patches:
- path: patch.yaml
  target: {name: web}
  options: {order: kustomize}
