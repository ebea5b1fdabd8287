# $deleteFromPrimitiveList is refused for maps, even where the base has no such list.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: error-primitive-delete-of-maps
patches:
- path: patch.yaml
  target: {name: web}
