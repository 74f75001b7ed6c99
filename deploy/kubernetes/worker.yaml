apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: tenon-worker}
  template:
    metadata:
      labels: {app: tenon-worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      serviceAccountName: worker
      terminationGracePeriodSeconds: 330 # more than the drain
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: tenon
          args: [fleet, worker, --jobs=4, --drain=5m, "--listen=:9464"]
          envFrom:
            - configMapRef: {name: tenon}
            - secretRef: {name: tenon-keys, optional: true} # or name a role in TENON_VAULT_ROLE
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources: # mostly for your projects' builds and tests
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /home/tenon}
            - {name: temp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: temp, emptyDir: {}}
