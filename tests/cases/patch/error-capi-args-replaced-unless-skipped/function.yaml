# Without a mode or the CRD, Cluster API's list of flags would be replaced.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: sample
patches:
- path: patch.yaml
