# Listed last in `components:`, this runs where `patches:` would. It needs `krm-patch install kustomize`
# and `kustomize build --enable-alpha-plugins`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
- config.yaml
