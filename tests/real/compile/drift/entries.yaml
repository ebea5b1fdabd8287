# Entries of a config for base.yaml, each with the places that it depends on. Most changes of the base are made there.
#
# A place is in the Deployment's pod spec, or else starts with its resource's kind. `pod` is a patch file for that pod
# spec, `file` any other patch file, and `edit` an Args edit. Each has the text `7` or `seven`, which an edit of the source
# changes.
- pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: seven}}]}
  places: [/volumes]
- pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: seven}}]}
  options: {order: kustomize}
  places: [/volumes]
- pod: {volumes: [{name: store, hostPath: {path: /seven}}]}
  places: [/volumes]
- pod: {volumes: [{name: store, hostPath: {path: /seven}}]}
  options: {order: kustomize}
  places: [/volumes]
- pod: {volumes: [{name: cache, $patch: delete}], containers: [{name: shop, image: "shop:7"}]}
  places: [/volumes, /containers]
- pod: {containers: [{name: shop, resources: {limits: {cpu: "7"}}}]}
  target: {kind: Deployment}
  options: {order: kustomize}
  places: [/containers, /containers/0/resources]
- pod: {containers: [{name: metrics, image: "metrics:7"}, {name: proxy, image: proxy}]}
  places: [/containers]
- pod: {initContainers: [{name: wait, image: "wait:7"}]}
  target: {kind: Deployment}
  places: [/initContainers]
- pod: {containers: [{name: shop, env: [{name: NEW, value: a}, {name: PORT, value: "7"}, {name: LAST, value: b}]}]}
  places: [/containers, /containers/0/env]
- pod: {containers: [{name: shop, env: [{name: NEW, value: a}, {name: PORT, value: "7"}]}]}
  options: {order: kustomize}
  places: [/containers, /containers/0/env]
- pod: {containers: [{name: shop, env: [{name: PORT, value: "7"}]}]}
  target: {kind: Deployment}
  options: {order: kustomize}
  places: [/containers/0/env]
- pod: {containers: [{name: shop, image: "shop:7", env: [{name: PORT, $patch: delete}]}]}
  places: [/containers/0/env]
- pod: {containers: [{name: shop, env: [{name: HOST, $patch: delete}, {name: NEW, $patch: delete}, {name: PORT, value: "7"}]}]}
  places: [/containers/0/env]
- pod: {containers: [{name: metrics, env: [{name: NEW, value: seven}]}]}
  target: {labelSelector: tier=front}
  places: [/containers/1/env, Deployment/metadata/labels]
- pod: {containers: [{name: "*", env: [{name: NEW, value: seven}]}]}
  options: {order: kustomize}
  places: [/containers, /containers/0/env]
- pod: {containers: [{name: shop, ports: [{name: admin, containerPort: 7}]}]}
  places: [/containers/0/ports]
- pod: {containers: [{name: shop, livenessProbe: {httpGet: {port: 7}}}]}
  places: [/containers/0/livenessProbe]
- pod: {containers: [{name: shop, args: ["--listen=:7"]}]}
  options: {args: merge}
  places: [/containers, /containers/0/args]
- pod: {tolerations: [{$patch: merge}, {key: seven, operator: Exists}]}
  places: [/tolerations]
- pod: {containers: [{name: shop, envFrom: [{secretRef: {name: seven}}]}]}
  places: [/containers/0/envFrom]
- file: {apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, spec: {replicas: 7, strategy: {type: Recreate}}}
  places: [Deployment/spec/strategy]
- file: {apiVersion: example.com/v1, kind: Canary, metadata: {name: shop}, spec: {template: {spec: {volumes: [{name: seven, emptyDir: {}}]}}}}
  places: [Canary/spec/template/spec/volumes]
- file: {metadata: {labels: {round: seven}}}
  target: {kind: .*, exclude: [{labelSelector: tier=front}]}
  places: [Deployment/metadata/labels]
- file: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --round=7}]
  target: {kind: Deployment}
  places: [/containers, /containers/0/args]
- file: [{op: add, path: /spec/template/spec/containers/0/envFrom, value: [{secretRef: {name: seven}}]}]
  target: {kind: Deployment}
  places: [/containers/0/envFrom]
- file: [{op: replace, path: "/spec/template/spec/containers/[name=shop]/env/[name=PORT]/value", value: "7"}]
  target: {kind: Deployment, name: shop}
  places: [/containers, /containers/0/env]
- file:
  - {op: copy, from: "/spec/template/spec/containers/[name=shop]/image", path: "/spec/template/spec/initContainers/[name=upgrade]/image"}
  - {op: move, from: "/spec/template/spec/containers/[name=metrics]/args", path: /spec/template/spec/initContainers/0/args}
  - {op: add, path: /spec/template/spec/containers/*/workingDir, value: /seven}
  target: {kind: Deployment}
  places: [/containers, /initContainers, /containers/1/args]
- file: [{op: add, path: /spec/template/spec/nodeSelector/zone, value: seven}, {op: remove, path: /spec/strategy}]
  target: {kind: Deployment, name: shop}
  options: {createParents: true, missingPath: skip}
  places: [/nodeSelector, Deployment/spec/strategy]
- file: {level: seven}
  target: {kind: ConfigMap}
  embedded: /data/app.yaml
  places: [ConfigMap/data]
- edit: {container: shop, remove: [--trace, --new], set: [--level=7], addItems: [--features=Hedge=true]}
  places: [/containers, /containers/0/args]
- edit: {container: shop, set: ["--listen=:7", --mode=plain, --new=1]}
  target: {kind: Deployment}
  places: [/containers/0/args]
- edit: {container: "*", set: ["--listen=:7"]}
  places: [/containers, /containers/1/args]
- edit: {container: shop, env: OPTS, set: [-Dround=7]}
  places: [/containers/0/env]
- edit: {path: /spec/values/extraArgs, set: ["--listen=:7", --new=1], remove: [--trace]}
  target: {kind: Release}
  places: [Release/spec/values/extraArgs]
- file: {spec: {template: {spec: {containers: [{name: shop, env: [{name: PORT, value: "7"}]}]}}}}
  target: {kind: Canary}
  places: [Canary/spec/template/spec/containers, Canary/spec/template/spec/containers/0/env]
- file: {spec: {values: {env: [{name: NEW, value: a}, {name: PORT, value: "7"}], volumes: [{name: data, hostPath: {path: /a}}]}}}
  target: {kind: Release}
  options: {lists: merge, order: kustomize}
  places: [Release/spec/values/env, Release/spec/values/volumes]
- file: {spec: {values: {tolerations: [{key: spot, operator: Exists}, {key: seven, operator: Exists}]}}}
  target: {kind: Release}
  places: [Release/spec/values/tolerations]
- file: {spec: {values: {env: [{name: ONLY, value: seven}]}}}
  target: {kind: Release}
  options: {lists: replace}
  places: [Release/spec/values/env]
- file: [{op: add, path: /spec/template/spec/tolerations, value: [{key: seven, operator: Exists}]}]
  target: {kind: Deployment}
  options: {lists: merge}
  places: [/tolerations]
- file:
  - {op: copy, from: /spec/template/spec/containers/1/args, path: /spec/template/spec/initContainers/0/args}
  - {op: move, from: /spec/template/spec/containers/0/livenessProbe, path: /spec/template/spec/containers/0/readinessProbe}
  - {op: replace, path: /spec/replicas, value: 7}
  target: {kind: Deployment}
  places: [/containers/1/args, /containers/0/livenessProbe]
- file: [{op: add, path: /spec/template/spec/containers/0/livenessProbe/tcpSocket, value: {port: 7}}]
  target: {kind: Deployment}
  places: [/containers/0/livenessProbe]
- file:
  - {op: remove, path: "/spec/template/spec/volumes/[name=data]/emptyDir"}
  - {op: add, path: "/spec/template/spec/volumes/[name=data]/persistentVolumeClaim", value: {claimName: seven}}
  target: {kind: Deployment, name: shop}
  places: [/volumes]
- file: [{op: remove, path: "/spec/template/spec/containers/[name=shop]/env/[name=PORT]"}, {op: replace, path: /spec/replicas, value: 7}]
  target: {kind: Deployment}
  places: [/containers/0/env]
- pod: {containers: [{name: shop, env: [{name: PORT, valueFrom: {secretKeyRef: {name: seven, key: k}}}]}, {name: metrics, env: [{name: PORT, value: a}]}]}
  options: {order: kustomize}
  places: [/containers, /containers/0/env, /containers/1/env]
