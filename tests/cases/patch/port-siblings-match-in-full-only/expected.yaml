apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: s, port: 53, protocol: SCTP}
  - {name: t, port: 53}
  - {name: u, port: 53, protocol: UDP}
