apiVersion: batch/v1
kind: Job
metadata:
  name: smoke
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: smoke
          image: tenon
          args: [fleet, smoke, --work-dir=/home/tenon/smoke]
          envFrom:
            - configMapRef: {name: tenon}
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
