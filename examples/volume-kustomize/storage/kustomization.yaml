# A Component runs at the same point of the build as `patches:`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
- config.yaml
