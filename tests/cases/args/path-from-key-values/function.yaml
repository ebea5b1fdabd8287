# Beside flag edits, kpt's `path=` is the pointer to the flags.
apiVersion: v1
kind: ConfigMap
metadata: {name: function-input}
data: {kind: HelmRelease, path: /spec/values/extraArgs, set: --v=2, add: --source=ingress}
