resources:
- base
components:
- storage
