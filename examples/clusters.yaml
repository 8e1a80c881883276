apiVersion: poolsmith/v1
kind: AksCluster
name: shop
target: {subscription: 00000000-0000-0000-0000-000000000000, resourceGroup: platform}
spec:
  location: westeurope
  dnsPrefix: shop
  kubernetesVersion: "1.35"
  identity: {type: SystemAssigned}
  sku: {tier: Standard}
  networkProfile: {networkPlugin: azure, networkPluginMode: overlay, podCidr: 10.244.0.0/16}
  windowsProfile: {adminUsername: operator, adminPassword: {secret: windows_password}}
  agentPoolProfiles:
    - {name: system, mode: System, vmSize: Standard_D4ds_v5, count: 3, maxPods: 60}
    - {name: web, vmSize: Standard_D4ds_v5, count: 2, maxPods: 60}
---
apiVersion: poolsmith/v1
kind: GkeCluster
name: shop
target: {project: demo-platform, location: europe-west1}
spec:
  initialClusterVersion: "1.35"
  releaseChannel: {channel: REGULAR}
  workloadIdentityConfig: {workloadPool: demo-platform.svc.id.goog}
  nodePools:
    - {name: system, initialNodeCount: 1, config: {machineType: e2-standard-4}}
    - {name: web, initialNodeCount: 1, config: {machineType: n2-standard-4}}
---
apiVersion: poolsmith/v1
kind: OkeCluster
name: shop
target: {region: eu-frankfurt-1, compartmentId: ocid1.compartment.oc1..aaaaaaaaplatform}
spec:
  kubernetesVersion: v1.35.2
  vcnId: ocid1.vcn.oc1.eu-frankfurt-1.aaaaaaaaplatform
  endpointConfig: {subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaloadbalancers}
---
# A pool may also stand beside its cluster, and name it.
apiVersion: poolsmith/v1
kind: OkeNodePool
name: web
target: {region: eu-frankfurt-1, compartmentId: ocid1.compartment.oc1..aaaaaaaaplatform, clusterId: shop}
spec:
  nodeShape: VM.Standard.E5.Flex
  nodeShapeConfig: {ocpus: 2, memoryInGBs: 16}
  nodeSourceDetails: {sourceType: IMAGE, imageId: ocid1.image.oc1.eu-frankfurt-1.aaaaaaaahardened}
  nodeConfigDetails:
    size: 2
    placementConfigs:
      - availabilityDomain: Kwtz:EU-FRANKFURT-1-AD-1
        subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaworkers
