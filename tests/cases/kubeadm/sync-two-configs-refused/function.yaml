# Two configs that disagree are refused.
apiVersion: krm-patch.dev/v1
kind: KubeadmSync
metadata:
  name: test
