- op: add
  path: /spec/template/spec/serviceAccountName
  value: runner
