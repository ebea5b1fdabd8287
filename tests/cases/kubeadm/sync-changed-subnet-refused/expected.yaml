apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
scheduler:
  extraArgs:
  - {name: v, value: "2"}
networking: {serviceSubnet: 10.2.0.0/16}
---
apiVersion: v1
kind: Pod
metadata:
  name: kube-scheduler
  namespace: kube-system
spec:
  containers:
  - name: kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.34.3
    command: [kube-scheduler, --v=2]
