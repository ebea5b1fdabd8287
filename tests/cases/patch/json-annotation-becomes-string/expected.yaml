apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web
  annotations: {version: "1.10"}
