apiVersion: poolsmith/v1
publicUrl: https://pools.example.com
databaseUrl: {env: DATABASE_URL}
oidc:
  issuer: https://login.example.com
  clientId: poolsmith
  clientSecret: {env: OIDC_SECRET}
  adminGroups: [platform-admins]
connections:
  - name: azure
    cloud: aks
    subscription: 00000000-0000-0000-0000-000000000000
    credentials: {kind: workloadIdentity}
teams:
  - name: shop
    access:
      - {connection: azure, clusters: ["*"]}
    groups: {requester: [shop-developers], reviewer: [platform]}
    policy: {maxMonthlyUsd: 5000}
    approvals:
      - {impactAtLeast: rolls-nodes, approvals: 2}
      - {impactAtMost: in-place, costAtMost: 100, approvals: 0}
webhooks:
  - {name: chat, url: {env: SLACK_WEBHOOK}, format: slack}
