# krm-patch run -c sync.yaml manifests --diff
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
strict: true
config: kubeadm-config.yaml
previous: previous-config.yaml
