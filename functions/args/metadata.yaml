image: krm-patch
description: Edits command-line flags by name, repeated ones too, in containers and in kubeadm's configs.
tags:
- mutator
sourceURL: ../../src/args
examplePackageURLs:
- ../../examples/repeated-flags-kustomize
- ../../examples/feature-gate-kpt
license: Apache-2.0
