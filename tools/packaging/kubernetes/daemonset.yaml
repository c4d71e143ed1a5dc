# SPDX-License-Identifier: GPL-2.0
#
# Serves "rdmastat metrics" on port 9717 of each node. The nodes need the package
# rdmastat-dkms. Pod Security allows hostNetwork, hostPath and NET_ADMIN only in a namespace
# at the level "privileged". Replace both images with where you have pushed the Containerfile's.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmastat
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: rdmastat}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rdmastat}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9717"}
    spec:
      # Any other network namespace sees only its own counts.
      hostNetwork: true
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      securityContext:
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: read
          image: rdmastat
          imagePullPolicy: IfNotPresent
          command:
            - sh
            - -c
            - |
              trap exit TERM
              while :; do
                rdmastat metrics --no-zeros --output /metrics/rdmastat.prom
                sleep 15 & wait
              done
          securityContext:
            # The two folders of the node are root's.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # Without NET_ADMIN all works, but every peer is "other".
            capabilities: {drop: [ALL], add: [NET_ADMIN]}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: metrics, mountPath: /metrics}
            - {name: pods, mountPath: /var/log/pods, readOnly: true}
            - {name: names, mountPath: /run/rdmastat}
        # The one that listens has no privilege.
        - name: serve
          image: rdmastat
          imagePullPolicy: IfNotPresent
          command:
            - prometheus-node-exporter
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/metrics
            - --web.disable-exporter-metrics
            - --web.listen-address=:9717
          ports:
            - {name: metrics, containerPort: 9717}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          volumeMounts:
            - {name: metrics, mountPath: /metrics, readOnly: true}
      volumes:
        - name: metrics
          emptyDir: {}
        # Only the names of its folders are read: they are those of the pods.
        - name: pods
          hostPath: {path: /var/log/pods, type: Directory}
        # Where names are kept for when their pods have gone.
        - name: names
          hostPath: {path: /run/rdmastat, type: DirectoryOrCreate}
