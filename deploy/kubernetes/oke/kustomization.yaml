# OKE needs no annotation: an IAM policy names the cluster, the namespace and the service account.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: poolsmith
resources: [../base]
images:
  - {name: poolsmith, newName: registry.example.com/poolsmith, newTag: 0.1.0}
configMapGenerator:
  - {name: poolsmith, files: [poolsmith.yaml]}
