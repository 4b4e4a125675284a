apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: clgap
resources:
  - namespace.yaml
  - daemonset.yaml
configMapGenerator:
  - name: clgap
    files:
      - daemon.json
# Set newName to where you pushed the image of deploy/container.
images:
  - name: clgap
    newTag: 0.1.0
