apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: poolsmith
resources: [../base]
images:
  - {name: poolsmith, newName: registry.example.com/poolsmith, newTag: 0.1.0}
configMapGenerator:
  - {name: poolsmith, files: [poolsmith.yaml]}
# The Kubernetes account needs roles/iam.workloadIdentityUser on this Google account.
patches:
  - patch: |
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: poolsmith
        annotations: {iam.gke.io/gcp-service-account: poolsmith@example-project.iam.gserviceaccount.com}
