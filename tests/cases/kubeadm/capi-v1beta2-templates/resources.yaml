apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: web
spec:
  template:
    spec:
      kubeadmConfigSpec:
        format: cloud-config
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: web
spec:
  template:
    spec:
      format: ignition
