# After `krm-patch install kustomize`: kustomize build --enable-alpha-plugins
resources:
- kube-apiserver.yaml
transformers:
- config.yaml
