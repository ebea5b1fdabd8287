# Production.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
- ../base # The shop.
components: [../metrics]

namePrefix: prod-
namespace: prod

# These run second, though they stand first.
patches:
# Wins over the strategic merge below.
- path: patches/web.yaml
- path: patches/worker/web.yaml # Same name, other folder.
  Target:
    Kind: Deployment
    # Set by the base.
    labelSelector: tier=back
- patch: |-
    # Inside the patch.
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: robot
  target: {name: runner}
  options: {allowNameChange: true}
- patch: '[{"op": "add", "path": "/metadata/annotations/owner", "value": "shop # 1"}]'
  target: {}
- path: patches/pause.json
  target: {kind: CronJob}
- path: patches/empty.yaml
# - path: patches/retired.yaml

# Older style.
patchesStrategicMerge:
- patches/no debug.yaml
- |-
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
  spec:
    replicas: 2
    minReadySeconds: 1

patchesJson6902:
- path: patches/pause.json
  target: {group: apps, version: v1, kind: Deployment, name: worker}

configMapGenerator:
- name: extra
  literals: [region=north]
secretGenerator:
- name: token
  literals: [token=t0ps3cret]

images:
- {name: proxy, newTag: "2"}
replicas:
- {name: web, count: 5}
replacements:
- source: {kind: Service, name: web}
  targets:
  - select: {kind: Deployment, name: web}
    fieldPaths: ["spec.template.spec.containers.[name=proxy].env.[name=UPSTREAM].value"]
