# There must be a config to follow.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
