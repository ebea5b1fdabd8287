apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
scheduler:
  extraArgs:
  - name: bind-address # lets Prometheus reach the metrics; the probes follow
    value: 0.0.0.0
  extraEnvs:
  - name: GOGC
    value: "50"
