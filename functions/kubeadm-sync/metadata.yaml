image: krm-patch
description: Makes kubeadm's static Pods follow a changed ClusterConfiguration.
tags:
- mutator
sourceURL: ../../src/kubeadm/sync
examplePackageURLs:
- ../../examples/kubeadm-sync
license: Apache-2.0
