{{- $postgres := .Values.ledger.postgresSecret }}
{{- $archive := .Values.ledger.archive | default dict }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pratique-ledger
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pratique.labels" "ledger" | nindent 4 }}
spec:
  replicas: {{ if $postgres }}{{ .Values.ledger.replicas }}{{ else }}1{{ end }}
  strategy:
    type: {{ if $postgres }}RollingUpdate{{ else }}Recreate{{ end }}
  selector:
    matchLabels: {{- include "pratique.labels" "ledger" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pratique.labels" "ledger" | nindent 8 }}
    spec:
      serviceAccountName: pratique-ledger
      {{- include "pratique.podSecurity" . | nindent 6 }}
      {{- with (.Values.egress).caBundle }}
      # The clients for notifications and the archive each read one file, so the public authorities go in it too.
      initContainers:
        - name: trust
          {{- include "pratique.container" $ | nindent 10 }}
          command: [python, -c, "import certifi, os, sys; open(sys.argv[1], 'w').write(certifi.contents() + os.environ['CA'])"]
          args: [/tmp/trusted-ca.crt]
          env: [{name: CA, value: {{ quote . }}}]
          resources: {{- include "pratique.resources" $.Values.ledger.resources | nindent 12 }}
          volumeMounts: [{name: scratch, mountPath: /tmp}]
      {{- end }}
      containers:
        - name: ledger
          {{- include "pratique.container" . | nindent 10 }}
          command: [pratique, ledger-server]
          args:
            - --key-file=/var/run/pratique/key/ledger.key
            {{- with .Values.ledger.lostKey }}
            - {{ printf "--lost-key=%s" . | quote }}
            {{- end }}
            - --tls-dir=/var/run/pratique/tls
            {{- with .Values.ledger.postgresSize }}
            - --capacity={{ . }}
            {{- end }}
            {{- with $archive.url }}
            - {{ printf "--archive=%s" . | quote }}
            - --archive-after-days={{ dig "afterDays" 7 $archive }}
            {{- end }}
            - --namespace={{ .Release.Namespace }}
            - --pod-ip=$(POD_IP)
            - --operator={{ include "pratique.operatorUser" . }}
            - "--host=::"
            - --port=8443
            - --metrics-port=9090
          {{- with $archive.secret }}
          envFrom: [{secretRef: {name: {{ . | quote }}}}]
          {{- end }}
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            {{- include "pratique.proxyEnv" . | nindent 12 }}
            {{- if (.Values.egress).caBundle }}
            - {name: SSL_CERT_FILE, value: /tmp/trusted-ca.crt}
            - {name: REQUESTS_CA_BUNDLE, value: /tmp/trusted-ca.crt}
            {{- end }}
            - name: PRATIQUE_DATABASE
              {{- if $postgres }}
              valueFrom: {secretKeyRef: {name: {{ $postgres | quote }}, key: uri}}
              {{- else }}
              value: /var/lib/pratique/ledger.db
              {{- end }}
          ports:
            - {name: api, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /livez, port: api, scheme: HTTPS}
            periodSeconds: 1
            # The first start after an upgrade migrates the database.
            failureThreshold: 1800
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: HTTPS}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: api, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- include "pratique.resources" .Values.ledger.resources | nindent 12 }}
          volumeMounts:
            - {name: key, mountPath: /var/run/pratique/key, readOnly: true}
            - {name: tls, mountPath: /var/run/pratique/tls, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            {{- if not $postgres }}
            - {name: data, mountPath: /var/lib/pratique}
            {{- end }}
      volumes:
        # The operator makes both Secrets when it first starts.
        - {name: key, secret: {secretName: pratique-ledger-key}}
        - {name: tls, secret: {secretName: pratique-ledger-tls}}
        - {name: scratch, emptyDir: {}}
        {{- if not $postgres }}
        - {name: data, persistentVolumeClaim: {claimName: pratique-ledger}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: pratique-ledger
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pratique.labels" "ledger" | nindent 4 }}
spec:
  selector: {{- include "pratique.labels" "ledger" | nindent 4 }}
  ports:
    - {name: api, port: 8443, targetPort: api}
{{- if not $postgres }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pratique-ledger
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pratique.labels" "ledger" | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
    # Argo CD would otherwise prune the volume as soon as postgresSecret is set.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.ledger.volume.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.ledger.volume.size }}
{{- end }}
