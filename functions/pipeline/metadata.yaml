image: krm-patch
description: Runs several configs in one call, and checks the result once.
tags:
- mutator
sourceURL: ../../src/pipeline
examplePackageURLs:
- ../../examples/pipeline
license: Apache-2.0
