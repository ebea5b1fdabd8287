apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patchesStrategicMerge:
  - port.yaml # Scraped by Prometheus.
patches:
  - path: sidecar.yaml
    target:
      kind: Deployment
  - path: sidecar.yaml
    target:
      kind: StatefulSet
