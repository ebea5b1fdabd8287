# There must be a static Pod to sync.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
