image: krm-patch
description: Applies strategic, merge and JSON patches as their author meant, or fails and says why.
tags:
- mutator
sourceURL: ../../src/patch
examplePackageURLs:
- ../../examples/volume-kpt
- ../../examples/volume-kustomize
license: Apache-2.0
