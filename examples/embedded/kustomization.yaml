configMapGenerator:
- name: settings
  files: [app.yaml]
transformers:
- config.yaml
