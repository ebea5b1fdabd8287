apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: web
spec:
  tfReplicaSpecs:
    Chief:
      template:
        spec:
          containers:
          - {name: tensorflow, image: "train:1", args: [--epochs=9]}
    Worker:
      template:
        spec:
          containers:
          - {name: tensorflow, image: "train:1", args: [--epochs=9]}
          - {name: logs, image: "logs:1", args: [--v=1]}
