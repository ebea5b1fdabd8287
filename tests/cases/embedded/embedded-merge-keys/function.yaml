# mergeKeys reaches into an embedded document by its holder's kind.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: embedded-merge-keys
mergeKeys:
- {kind: ConfigMap, path: /data/app.yaml/jobs, keys: [id]}
patches:
- path: patch.yaml
  target: {name: web}
  embedded: /data/app.yaml
