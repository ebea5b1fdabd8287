apiVersion: krm-patch.dev/v1
kind: KubeadmPatches
files:
  kubeletconfiguration.yaml: |
    maxPods: 200
    serverTLSBootstrap: true
