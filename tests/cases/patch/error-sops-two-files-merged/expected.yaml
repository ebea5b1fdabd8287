apiVersion: v1
kind: Secret
metadata:
  name: keys
stringData:
  token: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
  other: ENC[AES256_GCM,data:BBBB,iv:BBBB,tag:BBBB,type:str]
sops:
  lastmodified: "2026-01-01T00:00:00Z"
  mac: ENC[AES256_GCM,data:BBBB,iv:BBBB,tag:BBBB,type:str]
  encrypted_regex: ^(data|stringData)$
  version: 3.9.0
