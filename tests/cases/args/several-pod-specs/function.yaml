# In a custom resource with several pod specs, a name means that container in each.
apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: test
edits:
- target: {name: web}
  container: tensorflow
  set: [--epochs=9]
