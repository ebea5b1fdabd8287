# A subnet also reaches certificates and other nodes, so its change is refused.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
previous: previous.yaml
