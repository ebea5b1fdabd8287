apiVersion: apps/v1
kind: Deployment
metadata:
  name: batch-scheduler
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: batch-scheduler
  template:
    metadata:
      labels:
        app: batch-scheduler
    spec:
      containers:
      - name: scheduler
        image: registry.k8s.io/kube-scheduler:v1.34.3
        command:
        - kube-scheduler
        - --feature-gates=SchedulerAsyncPreemption=false,ContextualLogging=true # reviewed at each upgrade
        - --leader-elect=false # one replica
