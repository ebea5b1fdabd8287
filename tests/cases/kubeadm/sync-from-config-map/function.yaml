# The config may be the text in the kubeadm-config ConfigMap.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
