resources: [../base]
replicas:
- {name: web, count: 2}
images:
- name: shop
  newTag: "1.4"
