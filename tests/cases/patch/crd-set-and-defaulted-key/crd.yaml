apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routers.example.com}
spec:
  group: example.com
  names: {kind: Router}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              hosts: {type: array, x-kubernetes-list-type: set}
              doors:
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [number, side]
                items: {properties: {side: {default: front}}}
