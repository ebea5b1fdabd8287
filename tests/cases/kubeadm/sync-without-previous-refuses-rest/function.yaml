# Without previous, a flag and a variable that the config lacks may have been removed from it. With skip they stay.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: sync-without-previous-keeps-rest
