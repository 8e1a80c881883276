apiVersion: poolsmith/v1
publicUrl: https://pools.example.com
clientAddressHeader: x-forwarded-for
databaseUrl: {env: DATABASE_URL}
connections:
  - name: azure
    cloud: aks
    subscription: 00000000-0000-0000-0000-000000000000
    credentials: {kind: workloadIdentity}
teams:
  - name: platform
    access:
      - {connection: azure, clusters: ["*"]}
