image: krm-patch
description: Finds what the API server would refuse, without a cluster, and says how to mend it.
tags:
- validator
sourceURL: ../../src/check
examplePackageURLs:
- ../../examples/check
license: Apache-2.0
