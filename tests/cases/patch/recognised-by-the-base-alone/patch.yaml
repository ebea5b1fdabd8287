spec:
  template:
    metadata: {labels: {version: 1.10}}
    spec:
      hostNetwork: yes
      volumes: [{name: v, secret: {}}]
