apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: feature-gate
  annotations:
    config.kubernetes.io/local-config: "true"
edits:
- target: {kind: Deployment, name: batch-scheduler}
  # The other gates stay, whatever upstream makes of them.
  addItems:
  - --feature-gates=SchedulerAsyncPreemption=true
