# A gated pod is a quarantined model's, or a revision that the gate has not seen. The ledger trusts these labels.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-attached-pods}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: pratique.dev/attached, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, pods/status]}
  matchConditions:
    - name: not-the-operator
      expression: request.userInfo.username != {{ include "pratique.operatorUser" . | squote }}
  validations:
    - expression: >-
        ['attached', 'revision'].all(name,
          object.metadata.?labels[?('pratique.dev/' + name)] == oldObject.metadata.?labels[?('pratique.dev/' + name)])
      message: only the Pratique operator sets or removes pratique.dev labels
      reason: Forbidden
    - expression: >-
        !oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'pratique.dev/admitted')
        || object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'pratique.dev/admitted')
      message: only the Pratique operator lifts this scheduling gate; see `pratique status`
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pratique-attached-pods}
spec:
  policyName: pratique-attached-pods
  validationActions: [Deny]
{{- if (.Values.webhook).enabled }}
---
# The operator adds the caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: pratique-webhook}
webhooks:
  - name: attach.pratique.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: pratique-webhook, namespace: {{ .Release.Namespace }}, path: /admit, port: 8443}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        - {key: pratique.dev/attach, operator: In, values: [enabled]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ .Release.Namespace | quote }}]}
    matchConditions:
      - name: not-the-operators-own
        expression: >-
          !object.metadata.?labels[?'pratique.dev/model'].hasValue()
          || object.metadata.?labels[?'pratique.dev/attached'].hasValue()
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 15
  # It changes nothing. It refuses a lax profile, a second claim to a pod, and opting out of a quarantine.
  - name: refusals.pratique.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: pratique-webhook, namespace: {{ .Release.Namespace }}, path: /admit, port: 8443}
    rules:
      - {apiGroups: [pratique.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [modeldeployments]}
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces]}
    matchConditions:
      - name: what-it-checks-changes
        expression: >-
          request.kind.kind == 'Namespace'
          ? [oldObject, object].map(each, each.metadata.?labels[?'pratique.dev/attach'].orValue('') == 'enabled') == [true, false]
          : oldObject == null || object.?spec.?profile != oldObject.?spec.?profile || object.?spec.?attach != oldObject.?spec.?attach
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pratique-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pratique.labels" "webhook" | nindent 4 }}
spec:
  replicas: {{ .Values.webhook.replicas }}
  selector:
    matchLabels: {{- include "pratique.labels" "webhook" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pratique.labels" "webhook" | nindent 8 }}
    spec:
      serviceAccountName: pratique-webhook
      {{- include "pratique.podSecurity" . | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "pratique.labels" "webhook" | nindent 14 }}
      containers:
        - name: webhook
          {{- include "pratique.container" . | nindent 10 }}
          command: [pratique, webhook-server]
          args:
            - --namespace={{ .Release.Namespace }}
            - --tls-dir=/var/run/pratique/tls
            - "--host=::"
            - --port=8443
            - --verdict-port=8080
          ports:
            - {name: admission, containerPort: 8443}
            - {name: verdict, containerPort: 8080}
          startupProbe:
            httpGet: {path: /livez, port: admission, scheme: HTTPS}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /livez, port: admission, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          # The API server may call for a moment after the pod has left the Service.
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          resources: {{- include "pratique.resources" .Values.webhook.resources | nindent 12 }}
          volumeMounts:
            - {name: tls, mountPath: /var/run/pratique/tls, readOnly: true}
      volumes:
        # The operator makes this Secret when it starts.
        - {name: tls, secret: {secretName: pratique-webhook-tls}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: pratique-webhook, namespace: {{ .Release.Namespace }}}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "pratique.labels" "webhook" | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata:
  name: pratique-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pratique.labels" "webhook" | nindent 4 }}
spec:
  selector: {{- include "pratique.labels" "webhook" | nindent 4 }}
  ports:
    - {name: verdict, port: 80, targetPort: verdict}
    - {name: admission, port: 8443, targetPort: admission}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: pratique-webhook, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pratique-webhook}
rules:
  - {apiGroups: [pratique.dev], resources: [modeldeployments, domainprofiles], verbs: [get, list]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates, deviceclasses], verbs: [get, list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pratique-operator-attach}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [patch, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [pratique-webhook]
    verbs: [get, patch]
{{- range $role, $account := dict "pratique-webhook" "pratique-webhook" "pratique-operator-attach" "pratique-operator" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $role }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects: [{kind: ServiceAccount, name: {{ $account }}, namespace: {{ $.Release.Namespace }}}]
{{- end }}
{{- end }}
