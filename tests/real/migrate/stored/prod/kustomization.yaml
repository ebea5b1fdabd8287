resources:
- ../base
namespace: prod
components:
- krm-patch
