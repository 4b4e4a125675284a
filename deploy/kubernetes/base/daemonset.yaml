apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: clgap
  labels:
    app.kubernetes.io/name: clgap
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: clgap
  template:
    metadata:
      labels:
        app.kubernetes.io/name: clgap
    spec:
      # The label of NVIDIA's GPU operator. An overlay replaces it where nodes have another.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: nvidia.com/gpu.present, operator: In, values: ["true"]}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 10
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: daemon
          image: clgap
          args:
            - daemon
            - --state=/var/lib/clgap
            - --config=/etc/clgap/daemon.json
            - --host=$(NODE_NAME)
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            # Without this secret, each node makes a token of its own in /var/lib/clgap/token.
            - name: CLGAP_TOKEN
              valueFrom:
                secretKeyRef: {name: clgap-token, key: token, optional: true}
          ports:
            - {name: http, containerPort: 9744}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 200Mi}
            limits: {memory: 1Gi}
          securityContext:
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The kubelet makes the folder for root, and only its job's user can open a pool.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: [DAC_OVERRIDE]
          volumeMounts:
            - {name: state, mountPath: /var/lib/clgap}
            - {name: config, mountPath: /etc/clgap, readOnly: true}
      volumes:
        - name: state
          hostPath: {path: /var/lib/clgap, type: DirectoryOrCreate}
        - name: config
          configMap: {name: clgap}
