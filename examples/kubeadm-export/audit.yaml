apiVersion: krm-patch.dev/v1
kind: Args
edits:
- target: {kind: Pod, name: kube-apiserver}
  set:
  - --audit-log-path=/var/log/audit/kube-apiserver.log
  - --audit-policy-file=/etc/kubernetes/audit-policy.yaml
  - --kubelet-preferred-address-types=InternalIP
  addItems:
  - --enable-admission-plugins=AlwaysPullImages
---
apiVersion: krm-patch.dev/v1
kind: Patch
patches:
- target: {kind: Pod, name: kube-apiserver}
  patch: |
    spec:
      containers:
      - name: kube-apiserver
        volumeMounts:
        - {name: audit-policy, mountPath: /etc/kubernetes/audit-policy.yaml, readOnly: true}
        - {name: audit-log, mountPath: /var/log/audit}
      volumes:
      - name: audit-policy
        hostPath: {path: /etc/kubernetes/audit-policy.yaml, type: File}
      - name: audit-log
        hostPath: {path: /var/log/audit, type: DirectoryOrCreate}
