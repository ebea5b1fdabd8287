apiVersion: krm-patch.dev/v1
kind: Patch
metadata:
  name: custom
schemas: [router-crd.yaml]
mergeKeys:
- {kind: ServiceMonitor, path: /spec/endpoints, keys: [port]}
patches:
- target: {kind: Rollout}
  patch: |
    spec:
      template:
        spec:
          volumes:
          - name: data
            persistentVolumeClaim: {claimName: queue-data}
- target: {kind: ServiceMonitor}
  patch: |
    spec:
      endpoints:
      - {port: http, interval: 10s}
- target: {kind: Router}
  patch: |
    spec:
      routes:
      - {id: blog, weight: 5}
