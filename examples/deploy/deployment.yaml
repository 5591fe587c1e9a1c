apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 3
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      volumes:
        - name: latecc
          emptyDir: {medium: Memory, sizeLimit: 512Mi}
      # An init container that always restarts is a sidecar. It outlives the service, and so pushes its last period.
      initContainers:
        - name: latecc
          image: latecc
          restartPolicy: Always
          args: [serve, "-addr=:7070", -labels=route, -otlp=env, /run/latecc]
          ports: [{name: latecc, containerPort: 7070}]
          env:
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector:4318"}
            - {name: OTEL_SERVICE_NAME, value: app}
          volumeMounts: [{name: latecc, mountPath: /run/latecc}]
      containers:
        - name: app
          image: app
          env:
            - {name: LATECC_OUT, value: /run/latecc}
          volumeMounts: [{name: latecc, mountPath: /run/latecc}]
---
apiVersion: v1
kind: Service
metadata: {name: app-latecc}
spec:
  clusterIP: None
  selector: {app: app}
  ports: [{name: latecc, port: 7070}]
---
# The sidecar has no password. Once a pod has a policy, its own ports need a rule too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: app}
spec:
  podSelector:
    matchLabels: {app: app}
  ingress:
    - ports: [{port: 8080}]
    - ports: [{port: 7070}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
