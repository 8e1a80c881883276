apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: poolsmith
resources: [../base]
images:
  - {name: poolsmith, newName: registry.example.com/poolsmith, newTag: 0.1.0}
configMapGenerator:
  - {name: poolsmith, files: [poolsmith.yaml]}
# With these, AKS's webhook gives the pod the token and the ids of a managed identity.
patches:
  - patch: |
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: poolsmith
        annotations: {azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000}
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: poolsmith
      spec:
        template:
          metadata:
            labels: {azure.workload.identity/use: "true"}
