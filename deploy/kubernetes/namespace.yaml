apiVersion: v1
kind: Namespace
metadata:
  name: tenon
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: worker
