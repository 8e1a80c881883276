name: production
maxMonthlyUsd: 5000
maxNodes: 50
maxGpus: 4
fields:
  AksNodePool:
    vmSize: {allowed: [Standard_D*, Standard_E*]}
    maxPods: {max: 110}
    tags.owner: {required: true}
    enableNodePublicIP: {locked: false}
