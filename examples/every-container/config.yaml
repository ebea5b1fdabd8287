apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: north
patches:
- target: {kind: Deployment}
  patch: |
    spec:
      template:
        spec:
          containers:
          - name: "*"
            env:
            - name: REGION
              value: north
          - name: app
            args:
            - $patch: merge
            - --log-level=debug
          tolerations:
          - $patch: merge
          - key: spot
            operator: Exists
