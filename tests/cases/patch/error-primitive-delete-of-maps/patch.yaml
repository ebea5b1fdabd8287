spec:
  $deleteFromPrimitiveList/volumes: [{name: a}]
