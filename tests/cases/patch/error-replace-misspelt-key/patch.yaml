- op: replace
  path: /spec/template/metadata/labels/apps
  value: shop
