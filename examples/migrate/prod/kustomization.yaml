resources:
- ../base
namespace: prod
patches:
# The queue must outlive its pod.
- path: storage.yaml
