image: krm-patch
description: Applies a kubeadm patches folder to the static Pods, the KubeletConfiguration, CoreDNS and kube-proxy.
tags:
- mutator
sourceURL: ../../src/kubeadm/patches
examplePackageURLs:
- ../../examples/kubeadm-patches
- ../../examples/kubeadm-export
license: Apache-2.0
