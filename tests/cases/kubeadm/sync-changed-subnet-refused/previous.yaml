apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
scheduler:
  extraArgs:
  - {name: v, value: "1"}
