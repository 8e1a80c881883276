apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolsmith
---
apiVersion: v1
kind: Service
metadata:
  name: poolsmith
spec:
  selector: {app.kubernetes.io/name: poolsmith}
  ports:
    - {name: http, port: 80, targetPort: http}
---
# Poolsmith may be asked to drain the very node that it runs on.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: poolsmith
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: poolsmith}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: poolsmith
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: poolsmith}
  template:
    metadata:
      labels: {app.kubernetes.io/name: poolsmith}
    spec:
      serviceAccountName: poolsmith
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: poolsmith
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - secretRef: {name: poolsmith}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/poolsmith, readOnly: true}
            - {name: data, mountPath: /var/lib/poolsmith}
      volumes:
        - name: config
          configMap: {name: poolsmith}
        - name: data
          emptyDir: {}
