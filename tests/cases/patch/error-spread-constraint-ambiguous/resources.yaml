apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  topologySpreadConstraints:
  - {topologyKey: zone, whenUnsatisfiable: DoNotSchedule}
  - {topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
