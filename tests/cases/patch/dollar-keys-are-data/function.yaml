# Free-form data may have keys that start with a dollar sign.
apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: dollar-keys-are-data
patches:
- path: patch.yaml
  target: {name: web}
