# Google ended support for Deployment Manager on 2026-03-31. Export to Terraform to keep what it made.
apiVersion: poolsmith/v1
kind: AksNodePool
name: released
target:
  subscription: "00000000-0000-0000-0000-000000000000"
  resourceGroup: platform
  cluster: prod-weu
spec:
  mode: User
  orchestratorVersion: "1.35"
  type: VirtualMachineScaleSets
  powerState:
    code: Running
  vmSize: Standard_D8ds_v5
  availabilityZones: ["1", "2", "3"]
  enableAutoScaling: true
  minCount: 3
  maxCount: 12
  count: 4
  maxPods: 30
  scaleDownMode: Delete
  osType: Linux
  osSKU: Ubuntu
  osDiskType: Ephemeral
  osDiskSizeGB: 300
  kubeletDiskType: OS
  enableUltraSSD: false
  vnetSubnetID: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/platform/providers/Microsoft.Network/virtualNetworks/vnet-prod/subnets/snet-nodes
  enableNodePublicIP: false
  nodeLabels:
    team: storefront
  tags:
    literal: "$${kept}"
    owner: "${OWNER}"
  upgradeSettings:
    maxSurge: "33%"
    maxUnavailable: "0"
  enableEncryptionAtHost: false
  enableFIPS: false
  securityProfile:
    enableSecureBoot: false
    enableVTPM: false
    sshAccess: LocalUser
waive:
  - reason: "It is new."
    rule: field/unknown
---
apiVersion: poolsmith/v1
kind: GkeNodePool
name: released
target:
  project: demo-platform
  location: europe-west1
  cluster: prod-ew1
spec:
  config:
    machineType: e2-standard-4
    imageType: COS_CONTAINERD
    diskType: pd-balanced
    diskSizeGb: 100
    serviceAccount: "gke-nodes@demo-platform.iam.gserviceaccount.com"
    oauthScopes: ["https://www.googleapis.com/auth/cloud-platform"]
    workloadMetadataConfig:
      mode: GKE_METADATA
    shieldedInstanceConfig:
      enableIntegrityMonitoring: true
    kubeletConfig:
      insecureKubeletReadonlyPortEnabled: false
      maxParallelImagePulls: 2
  locations: [europe-west1-b, europe-west1-c, europe-west1-d]
  initialNodeCount: 1
  maxPodsConstraint:
    maxPodsPerNode: 110
  networkConfig:
    podRange: pods
    podIpv4CidrBlock: "10.64.0.0/14"
    subnetwork: projects/demo-platform/regions/europe-west1/subnetworks/prod-ew1-nodes
  version: "1.36.4-gke.1210000"
  management:
    autoUpgrade: true
    autoRepair: true
  upgradeSettings:
    strategy: SURGE
    maxSurge: 1
---
apiVersion: poolsmith/v1
kind: OkeNodePool
name: released
target:
  region: eu-frankfurt-1
  compartmentId: ocid1.compartment.oc1..aaaaaaaaplatform
  clusterId: ocid1.cluster.oc1.eu-frankfurt-1.aaaaaaaaprodfra
spec:
  kubernetesVersion: v1.35.2
  nodeShape: VM.Standard.E5.Flex
  nodeShapeConfig:
    ocpus: 4
    memoryInGBs: 32
  nodeConfigDetails:
    size: 3
    placementConfigs:
      - availabilityDomain: "Kwtz:EU-FRANKFURT-1-AD-1"
        subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaworkers
      - availabilityDomain: "Kwtz:EU-FRANKFURT-1-AD-2"
        subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaworkers
      - availabilityDomain: "Kwtz:EU-FRANKFURT-1-AD-3"
        subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaworkers
    nodePoolPodNetworkOptionDetails:
      cniType: OCI_VCN_IP_NATIVE
      podSubnetIds: [ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaapods]
      maxPodsPerNode: 31
      podNsgIds: [ocid1.networksecuritygroup.oc1.eu-frankfurt-1.aaaaaaaapods]
    nsgIds:
      - ocid1.networksecuritygroup.oc1.eu-frankfurt-1.aaaaaaaaworkers
  nodeSourceDetails:
    imageId: ocid1.image.oc1.eu-frankfurt-1.aaaaaaaab08ab01d40e81ae79ea4f9d87754e92ad5663a37ced4b36527cb
    sourceType: IMAGE
  initialNodeLabels:
    - key: workload
      value: general
  freeformTags:
    team: platform
  nodeEvictionNodePoolSettings:
    evictionGraceDuration: PT1H
    isForceDeleteAfterGraceDuration: false
---
apiVersion: poolsmith/v1
kind: AksCluster
name: shop
target:
  subscription: "00000000-0000-0000-0000-000000000000"
  resourceGroup: platform
spec:
  location: westeurope
  kubernetesVersion: "1.35"
  dnsPrefix: shop
  sku:
    tier: Standard
  agentPoolProfiles:
    - name: system
      mode: System
      vmSize: Standard_D4ds_v5
      count: 3
      maxPods: 60
    - name: web
      vmSize: Standard_D4ds_v5
      count: 2
      maxPods: 60
  networkProfile:
    networkPlugin: azure
    networkPluginMode: overlay
    podCidr: "10.244.0.0/16"
  identity:
    type: SystemAssigned
  windowsProfile:
    adminUsername: operator
    adminPassword:
      secret: windows_password
---
apiVersion: poolsmith/v1
kind: GkeCluster
name: shop
target:
  project: demo-platform
  location: europe-west1
spec:
  nodePools:
    - name: system
      config:
        machineType: e2-standard-4
      initialNodeCount: 1
    - name: web
      config:
        machineType: n2-standard-4
      initialNodeCount: 1
  releaseChannel:
    channel: REGULAR
  initialClusterVersion: "1.35"
  workloadIdentityConfig:
    workloadPool: demo-platform.svc.id.goog
---
apiVersion: poolsmith/v1
kind: OkeCluster
name: shop
target:
  region: eu-frankfurt-1
  compartmentId: ocid1.compartment.oc1..aaaaaaaaplatform
spec:
  kubernetesVersion: v1.35.2
  vcnId: ocid1.vcn.oc1.eu-frankfurt-1.aaaaaaaaplatform
  endpointConfig:
    subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaloadbalancers
---
apiVersion: poolsmith/v1
kind: OkeNodePool
name: web
target:
  region: eu-frankfurt-1
  compartmentId: ocid1.compartment.oc1..aaaaaaaaplatform
  clusterId: shop
spec:
  nodeShape: VM.Standard.E5.Flex
  nodeShapeConfig:
    ocpus: 2
    memoryInGBs: 16
  nodeConfigDetails:
    size: 2
    placementConfigs:
      - availabilityDomain: "Kwtz:EU-FRANKFURT-1-AD-1"
        subnetId: ocid1.subnet.oc1.eu-frankfurt-1.aaaaaaaaworkers
  nodeSourceDetails:
    imageId: ocid1.image.oc1.eu-frankfurt-1.aaaaaaaahardened
    sourceType: IMAGE
---
apiVersion: poolsmith/v1
kind: GcpDeployment
name: shop
target:
  project: demo-platform
spec:
  config:
    resources:
      - name: shop
        type: container.v1.cluster
        properties:
          cluster:
            nodePools:
              - config:
                  machineType: e2-standard-4
                initialNodeCount: 2
                name: main
          zone: europe-west1-b
      - name: shop-assets
        type: storage.v1.bucket
