apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenon
resources: [namespace.yaml, worker.yaml, smoke.yaml]
images:
  - name: tenon # set newName to where you have pushed the image
    newTag: latest
configMapGenerator:
  - name: tenon
    literals:
      - TENON_TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - TENON_RESULTS_REMOTE=origin
