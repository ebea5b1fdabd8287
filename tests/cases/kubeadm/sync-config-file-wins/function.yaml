# A config that is named counts, not the one among the resources.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
config: config.yaml
