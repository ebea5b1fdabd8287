spec:
  template:
    spec:
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: web-data}
