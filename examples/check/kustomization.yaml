# This build fails on purpose. kustomize's own patch leaves the volume with two sources, and Check says so:
#
#   krm-patch install kustomize
#   kustomize build --enable-alpha-plugins
resources:
- deployment.yaml
patches:
- path: patch.yaml
transformers:
- check.yaml
