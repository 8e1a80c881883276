apiVersion: poolsmith/v1
kind: GcpDeployment
name: shop
target: {project: demo-platform}
spec:
  config:
    resources:
      - name: shop
        type: container.v1.cluster
        properties:
          zone: europe-west1-b
          cluster:
            nodePools:
              - {name: main, initialNodeCount: 2, config: {machineType: e2-standard-4}}
      - {name: shop-assets, type: storage.v1.bucket}
