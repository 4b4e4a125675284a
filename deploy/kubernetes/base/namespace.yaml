apiVersion: v1
kind: Namespace
metadata:
  name: clgap
  labels:
    # No stricter level allows a hostPath volume. The pod itself is not privileged.
    pod-security.kubernetes.io/enforce: privileged
