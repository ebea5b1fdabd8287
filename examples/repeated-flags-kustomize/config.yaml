apiVersion: krm-patch.dev/v1
kind: Args
metadata:
  name: api-server
strict: true
edits:
- target: {kind: Pod, name: kube-apiserver}
  set:
  - --tls-sni-cert-key=/etc/kubernetes/pki/inner.crt,/etc/kubernetes/pki/inner.key
  - --tls-sni-cert-key=/etc/kubernetes/pki/outer.crt,/etc/kubernetes/pki/outer.key:api.example.com
  # The first issuer signs new tokens. The old one stays, so its tokens are still accepted.
  prepend:
  - --service-account-issuer=https://tokens.example.com
  add:
  - --service-account-key-file=/etc/kubernetes/pki/next.pub
