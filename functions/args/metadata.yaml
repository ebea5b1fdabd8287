image: krm-patch
description: Edits command-line flags by name, repeated ones too, in containers, in kubeadm's configs and in Helm values.
tags:
- mutator
sourceURL: ../../src/args
examplePackageURLs:
- ../../examples/repeated-flags-kustomize
- ../../examples/feature-gate-kpt
- ../../examples/helm-release-flags
license: Apache-2.0
