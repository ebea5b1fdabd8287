# A changed setting that is not synced is named.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
previous: previous.yaml
