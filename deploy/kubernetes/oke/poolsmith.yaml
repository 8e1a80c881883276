apiVersion: poolsmith/v1
publicUrl: https://pools.example.com
clientAddressHeader: x-forwarded-for
databaseUrl: {env: DATABASE_URL}
connections:
  - name: oracle
    cloud: oke
    region: eu-frankfurt-1
    compartments: [ocid1.compartment.oc1..example]
    credentials: {kind: workload-identity}
teams:
  - name: platform
    access:
      - {connection: oracle, clusters: ["*"]}
