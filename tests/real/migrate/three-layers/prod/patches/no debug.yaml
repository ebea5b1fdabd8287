apiVersion: v1
kind: ServiceAccount
metadata:
  name: debug
$patch: delete
