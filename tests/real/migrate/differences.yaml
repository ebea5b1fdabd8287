# What kustomize and Patch each make of one patch. `row` is the first cell of a row in docs/coming-from-kustomize.md.
#
# `in` says where base, patch and results stand: in a `container`, in the spec of the kind that it names, or, as
# `whole`, nowhere. A `json` patch has a target. `beside` is a further resource, and `{fails: words}` a refusal.
- row: A list without a merge key that lacks some of the base's entries
  in: container
  base: "{args: [--port=80, --v=1]}"
  patch: "{args: [--v=2]}"
  kustomize: "{args: [--v=2]}"
  ours: {fails: list-replaced}
- row: A new element whose name is a letter or two from another's
  in: container
  base: "{env: [{name: TIMEOUT}]}"
  patch: "{env: [{name: TIMEUOT}]}"
  kustomize: "{env: [{name: TIMEUOT}, {name: TIMEOUT}]}"
  ours: {fails: near-miss}
- row: '`[]` for a list that has a merge key'
  in: container
  base: "{env: [{name: A}]}"
  patch: "{env: []}"
  kustomize: "{env: [{name: A}]}"
  ours: {fails: no-effect}
- row: Another member of a one-of group
  in: Pod
  base: "{volumes: [{name: d, emptyDir: {}}]}"
  patch: "{volumes: [{name: d, hostPath: {path: /d}}]}"
  kustomize: "{volumes: [{name: d, emptyDir: {}, hostPath: {path: /d}}]}"
  ours: "{volumes: [{name: d, hostPath: {path: /d}}]}"
- row: Two members of a one-of group
  in: Pod
  base: "{hostname: a}"
  patch: "{volumes: [{name: d, hostPath: {path: /d}, secret: {secretName: s}}]}"
  kustomize: "{hostname: a, volumes: [{name: d, hostPath: {path: /d}, secret: {secretName: s}}]}"
  ours: {fails: "only one of them"}
- row: A changed `type`
  in: Deployment
  base: "{strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}"
  patch: "{strategy: {type: Recreate}}"
  kustomize: "{strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}"
  ours: "{strategy: {type: Recreate}}"
- row: A field that the `type` rules out
  in: Deployment
  base: "{strategy: {type: Recreate}}"
  patch: "{strategy: {rollingUpdate: {maxSurge: 1}}}"
  kustomize: "{strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}"
  ours: {fails: "rollingUpdate"}
- row: '`$patch: replace` on an element or a resource'
  in: container
  base: "{env: [{name: A, value: a}]}"
  patch: "{env: [{name: A, $patch: replace}]}"
  kustomize: "{env: [{name: A, value: a}]}"
  ours: "{env: [{name: A}]}"
- row: '`$patch: replace` on an element or a resource'
  in: whole
  base: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}"
  patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, $patch: replace, data: {c: d}}"
  kustomize: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}"
  ours: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {c: d}}"
- row: '`- $patch: replace` in a list that is absent or has no key'
  in: container
  base: "{tty: true}"
  patch: "{env: [{$patch: replace}, {name: A}]}"
  kustomize: "{tty: true, env: [{$patch: replace}]}"
  ours: "{tty: true, env: [{name: A}]}"
- row: '`- $patch: replace` in a list that is absent or has no key'
  in: Pod
  base: "{tolerations: [{key: a}]}"
  patch: "{tolerations: [{$patch: replace}, {key: b}]}"
  kustomize: "{tolerations: [{$patch: replace}, {key: b}]}"
  ours: "{tolerations: [{key: b}]}"
- row: '`- $patch: merge` in a list without a key'
  in: Pod
  base: "{tolerations: [{key: a}]}"
  patch: "{tolerations: [{$patch: merge}, {key: b}]}"
  kustomize: "{tolerations: [{$patch: merge}, {key: b}]}"
  ours: "{tolerations: [{key: a}, {key: b}]}"
- row: '`$patch: delete` in a list without a key'
  in: Pod
  base: "{tolerations: [{key: a}, {key: b}]}"
  patch: "{tolerations: [{key: a, $patch: delete}]}"
  kustomize: "{tolerations: [{key: a, $patch: delete}]}"
  ours: {fails: "no merge key"}
- row: 'A bare `- $patch: delete`'
  in: container
  base: "{tty: true, env: [{name: A}]}"
  patch: "{env: [{$patch: delete}]}"
  kustomize: "{tty: true}"
  ours: {fails: "names no element"}
- row: A delete, then an add, of one key
  in: container
  base: "{env: [{name: A, value: a}]}"
  patch: "{env: [{name: A, $patch: delete}, {name: A, value: b}]}"
  kustomize: "{env: []}"
  ours: "{env: [{name: A, value: b}]}"
- row: '`$retainKeys`, `$setElementOrder`, `$deleteFromPrimitiveList`'
  in: Pod
  base: "{nodeSelector: {a: b, c: d}}"
  patch: "{nodeSelector: {$retainKeys: [a]}}"
  kustomize: "{nodeSelector: {$retainKeys: [a], a: b, c: d}}"
  ours: "{nodeSelector: {a: b}}"
- row: '`$retainKeys`, `$setElementOrder`, `$deleteFromPrimitiveList`'
  in: container
  base: "{env: [{name: A}, {name: B}]}"
  patch: "{$setElementOrder/env: [{name: B}, {name: A}]}"
  kustomize: "{$setElementOrder/env: [{name: B}, {name: A}], env: [{name: A}, {name: B}]}"
  ours: "{env: [{name: B}, {name: A}]}"
- row: '`$retainKeys`, `$setElementOrder`, `$deleteFromPrimitiveList`'
  in: container
  base: "{args: [a, b]}"
  patch: "{$deleteFromPrimitiveList/args: [a]}"
  kustomize: "{$deleteFromPrimitiveList/args: [a], args: [a, b]}"
  ours: "{args: [b]}"
- row: A misspelt directive
  in: Pod
  base: "{hostname: a}"
  patch: "{$retainkeys: [a]}"
  kustomize: "{hostname: a, $retainkeys: [a]}"
  ours: {fails: "unknown directive"}
- row: A delete or `[]` where the map or keyed list is absent
  in: Pod
  base: "{hostname: a}"
  patch: "{volumes: [{name: a, $patch: delete}], nodeSelector: {a: null}, hostAliases: []}"
  kustomize: "{hostname: a, volumes: [], nodeSelector: {}, hostAliases: []}"
  ours: "{hostname: a}"
- row: A container named `"*"`
  in: Pod
  base: "{containers: [{name: a}]}"
  patch: "{containers: [{name: '*', tty: true}]}"
  kustomize: "{containers: [{name: '*', tty: true}, {name: a}]}"
  ours: "{containers: [{name: a, tty: true}]}"
- row: A patch element without its key
  in: container
  base: "{env: [{name: A}]}"
  patch: "{env: [{value: b}]}"
  kustomize: "{env: []}"
  ours: {fails: "has no name"}
- row: A base element without its key
  in: container
  base: "{env: [{value: a}, {name: B}]}"
  patch: "{env: [{name: C}]}"
  kustomize: "{env: [{value: a}]}"
  ours: "{env: [{name: C}, {value: a}, {name: B}]}"
- row: A key that the base repeats
  in: container
  base: "{env: [{name: A, value: a}, {name: A, value: b}]}"
  patch: "{tty: true}"
  kustomize: "{tty: true, env: [{name: A, value: b}]}"
  ours: "{tty: true, env: [{name: A, value: a}, {name: A, value: b}]}"
- row: A key that the base repeats
  in: container
  base: "{env: [{name: A, value: a}, {name: A, value: b}]}"
  patch: "{env: [{name: A, value: c}]}"
  kustomize: "{env: [{name: A, value: b}]}"
  ours: "{env: [{name: A, value: a}, {name: A, value: c}]}"
- row: A key that the patch repeats
  in: container
  base: "{env: [{name: A}]}"
  patch: "{env: [{name: A, value: a}, {name: A, value: b}]}"
  kustomize: "{env: [{name: A, value: a}]}"
  ours: {fails: repeated-element}
- row: A port or spread constraint with its second key on one side only
  in: Service
  base: "{ports: [{port: 80, protocol: TCP}]}"
  patch: "{ports: [{port: 80, name: a}]}"
  kustomize: "{ports: [{port: 80, protocol: TCP}]}"
  ours: "{ports: [{port: 80, protocol: TCP, name: a}]}"
- row: A port or spread constraint with its second key on one side only
  in: container
  base: "{ports: [{containerPort: 53}]}"
  patch: "{ports: [{containerPort: 53, protocol: UDP}]}"
  kustomize: "{ports: [{containerPort: 53}]}"
  ours: "{ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]}"
- row: A port or spread constraint with its second key on one side only
  in: Pod
  base: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}"
  patch: "{topologySpreadConstraints: [{topologyKey: z, maxSkew: 2}]}"
  kustomize: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}"
  ours: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: DoNotSchedule, maxSkew: 2}]}"
- row: A port of the same name and another number
  in: Service
  base: "{ports: [{port: 80, name: a}]}"
  patch: "{ports: [{port: 81, name: a}]}"
  kustomize: "{ports: [{port: 81, name: a}, {port: 80, name: a}]}"
  ours: "{ports: [{port: 81, name: a}]}"
- row: A spread constraint with another `whenUnsatisfiable`
  in: Pod
  base: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}"
  patch: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: ScheduleAnyway}]}"
  kustomize: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: ScheduleAnyway}, {topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}"
  ours: "{topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: ScheduleAnyway}]}"
- row: '`volumeClaimTemplates`'
  in: StatefulSet
  base: "{volumeClaimTemplates: [{metadata: {name: a}}]}"
  patch: "{volumeClaimTemplates: [{metadata: {name: b}}]}"
  kustomize: "{volumeClaimTemplates: [{metadata: {name: b}}]}"
  ours: "{volumeClaimTemplates: [{metadata: {name: b}}, {metadata: {name: a}}]}"
- row: A pod spec in a custom resource
  in: Widget
  base: "{containers: [{name: a}]}"
  patch: "{containers: [{name: b}]}"
  kustomize: "{containers: [{name: b}]}"
  ours: "{containers: [{name: b}, {name: a}]}"
- row: A custom resource whose CRD is among the resources
  in: Widget
  beside: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      names: {kind: Widget}
      versions:
      - name: v1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                properties:
                  parts: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
  base: "{parts: [{name: a}]}"
  patch: "{parts: [{name: b}]}"
  kustomize: "{parts: [{name: b}]}"
  ours: "{parts: [{name: b}, {name: a}]}"
- row: Lists newer than kustomize's schema, such as `schedulingGates`
  in: Pod
  base: "{schedulingGates: [{name: a}]}"
  patch: "{schedulingGates: [{name: b}]}"
  kustomize: "{schedulingGates: [{name: b}]}"
  ours: "{schedulingGates: [{name: b}, {name: a}]}"
- row: A key without a value in the base, such as `emptyDir:`
  in: whole
  base: "apiVersion: v1\nkind: Pod\nmetadata: {name: x}\nspec:\n  volumes:\n  - name: a\n    emptyDir:\n"
  patch: "{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {hostname: a}}"
  kustomize: "{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {hostname: a, volumes: [{name: a}]}}"
  ours: "{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {hostname: a, volumes: [{name: a, emptyDir: null}]}}"
- row: A number, boolean or date in a string field
  in: Pod
  base: "{hostname: a}"
  patch: "{nodeSelector: {a: 1.10, b: true, c: 2024-01-01}}"
  kustomize: "{hostname: a, nodeSelector: {a: 1.1, b: true, c: '2024-01-01T00:00:00Z'}}"
  ours: "{hostname: a, nodeSelector: {a: '1.10', b: 'true', c: '2024-01-01'}}"
- row: A number over a quoted string, where the field is not known to be a string
  in: container
  base: "{resources: {limits: {cpu: '1'}}}"
  patch: "{resources: {limits: {cpu: 2}}}"
  kustomize: "{resources: {limits: {cpu: '2'}}}"
  ours: "{resources: {limits: {cpu: 2}}}"
- row: '`yes` or `no` in a boolean field'
  in: container
  base: "{tty: false}"
  patch: "{tty: yes}"
  kustomize: "{tty: 'yes'}"
  ours: "{tty: true}"
- row: A value of the wrong type
  in: Deployment
  base: "{replicas: 1}"
  patch: "{replicas: '2'}"
  kustomize: "{replicas: '2'}"
  ours: {fails: "wrong-type"}
- row: A map over a scalar or a list, in a custom resource
  in: Widget
  base: "{a: b}"
  patch: "{a: {c: d}}"
  kustomize: {fails: "wrong node kind"}
  ours: "{a: {c: d}}"
- row: A map key written twice in a patch
  in: Pod
  base: "{hostname: a}"
  patch: "{hostname: b, hostname: c}"
  kustomize: "{hostname: b}"
  ours: {fails: "duplicate key"}
- row: A target that matches nothing
  in: Widget
  base: "{a: b}"
  target: {name: other}
  patch: "{a: c}"
  kustomize: "{a: b}"
  ours: {fails: "matches no resource"}
- row: '`target: {}`'
  in: Widget
  base: "{a: b}"
  target: {}
  patch: "{a: c}"
  kustomize: "{a: c}"
  ours: {fails: "the target is empty"}
- row: A patch without a target or a namespace
  in: whole
  base: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: p}}"
  patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}"
  kustomize: {fails: "no matches"}
  ours: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: p}, data: {a: b}}"
- row: A patch without a target that deletes an absent resource
  in: whole
  base: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}"
  patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}, $patch: delete}"
  kustomize: {fails: "no matches"}
  ours: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}"
- row: A targeted patch without a kind and name, or with several documents
  in: whole
  base: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}"
  target: {name: x}
  patch: "data: {a: b}"
  kustomize: {fails: "unable to parse"}
  ours: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}"
- row: A targeted patch without a kind and name, or with several documents
  in: whole
  base: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}"
  target: {name: x}
  patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: x2}, data: {c: d}}"
  kustomize: {fails: "Multiple Strategic-Merge Patches"}
  ours: "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b, c: d}}"
- row: Several documents in a JSON Patch
  in: Widget
  base: "{}"
  json: "- {op: add, path: /spec/a, value: c}\n---\n- {op: add, path: /spec/b, value: c}"
  kustomize: "{a: c}"
  ours: "{a: c, b: c}"
- row: A JSON Patch in YAML's flow style
  in: Widget
  base: "{}"
  json: "[{op: add, path: /spec/a, value: c}]"
  kustomize: {fails: "unable to parse"}
  ours: "{a: c}"
- row: '`[name=app]` or `*` in a JSON Patch''s path'
  in: Widget
  base: "{l: [{name: a}]}"
  json: "- {op: add, path: '/spec/l/[name=a]/b', value: c}"
  kustomize: {fails: "missing path"}
  ours: "{l: [{name: a, b: c}]}"
- row: '`[name=app]` or `*` in a JSON Patch''s path'
  in: Widget
  base: "{l: [{name: a}]}"
  json: "- {op: add, path: /spec/l/*/b, value: c}"
  kustomize: {fails: "missing path"}
  ours: "{l: [{name: a, b: c}]}"
- row: A JSON Patch's path without its first `/`, or with a stray `~`
  in: Widget
  base: "{a: b}"
  json: "- {op: add, path: x/spec/a, value: c}"
  kustomize: "{a: c}"
  ours: {fails: "not a JSON Pointer"}
- row: A JSON Patch's path without its first `/`, or with a stray `~`
  in: Widget
  base: "{}"
  json: "- {op: add, path: /spec/a~b, value: c}"
  kustomize: "{a~b: c}"
  ours: {fails: "stray ~"}
- row: A JSON Patch that lacks a `value`, or copies a missing field
  in: Widget
  base: "{}"
  json: "- {op: add, path: /spec/a}"
  kustomize: "{a: null}"
  ours: {fails: "needs a value"}
- row: A JSON Patch that lacks a `value`, or copies a missing field
  in: Widget
  base: "{}"
  json: "- {op: copy, from: /spec/b, path: /spec/a}"
  kustomize: "{a: null}"
  ours: {fails: "no field"}
- row: A JSON Patch's `add` over a list, labels or annotations, or of `{}` over a map
  in: Widget
  base: "{l: [a]}"
  json: "- {op: add, path: /spec/l, value: [b]}"
  kustomize: "{l: [b]}"
  ours: {fails: list-replaced}
- row: A JSON Patch's `add` over a list, labels or annotations, or of `{}` over a map
  in: Widget
  base: "{m: {a: b}}"
  json: "- {op: add, path: /spec/m, value: {}}"
  kustomize: "{m: {}}"
  ours: {fails: dropped-field}
