apiVersion: poolsmith/v1
publicUrl: https://pools.example.com
clientAddressHeader: x-forwarded-for
databaseUrl: {env: DATABASE_URL}
connections:
  - name: google
    cloud: gke
    project: example-project
    credentials: {kind: metadataServer}
teams:
  - name: platform
    access:
      - {connection: google, clusters: ["*"]}
