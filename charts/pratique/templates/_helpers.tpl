{{- define "pratique.image" -}}
{{ required "set image.repository to where you pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "pratique.operatorUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:pratique-operator
{{- end }}

{{- define "pratique.labels" -}}
app.kubernetes.io/name: pratique
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "pratique.isOpenShift" -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{- define "pratique.podSecurity" -}}
securityContext:
  runAsNonRoot: true
  {{- /* OpenShift gives each namespace its own ids, and refuses any other. */}}
  {{- if not (include "pratique.isOpenShift" .) }}
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- /* A quota on limits.cpu refuses a container with none. The default is 2, or the request if that is more. */}}
{{- define "pratique.resources" -}}
{{- $given := deepCopy (. | default dict) }}
{{- $request := ($given.requests).cpu | default 0 | toString }}
{{- $cores := divf (trimSuffix "m" $request) (hasSuffix "m" $request | ternary 1000 1) }}
{{- merge $given (dict "limits" (dict "cpu" (maxf 2 $cores | toString))) | toYaml }}
{{- end }}

{{- /* What the operator must know of the cluster to make pods for it. */}}
{{- define "pratique.platform" -}}
{{- $isOpenShift := include "pratique.isOpenShift" . | empty | not }}
{{- $exporter := (.Values.gpus).exporterUrl | default "" }}
{{- if and (not $exporter) (.Capabilities.APIVersions.Has "nvidia.com/v1") }}
{{- $exporter = printf "http://nvidia-dcgm-exporter.%sgpu-operator.svc:9400/metrics" ($isOpenShift | ternary "nvidia-" "") }}
{{- end }}
{{- dict
  "assigns_users" $isOpenShift
  "pull_secrets" (.Values.image.pullSecrets | default list)
  "trusted_ca" ((.Values.egress).caBundle | default "")
  "dcgm_url" $exporter
  "exposes_all_gpus" ((.Values.gpus).exposeAll | default false)
  | toJson }}
{{- end }}

{{- define "pratique.container" -}}
image: {{ include "pratique.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- /* CEL has no recursion, so this writes out one loop for each level of the spec.
       Thousands of inline rows would cost more than CEL may spend, so the operator checks long lists itself. */}}
{{- define "pratique.nestsAtMost" -}}
[dyn(object.spec)]
{{- repeat . ".all(v, type(v) != map && type(v) != list || (type(v) == map ? v.map(k, v[k]) : size(v) > 100 ? [] : v)" -}}
.all(v, type(v) != map && type(v) != list){{ repeat . ")" }}
{{- end }}

{{- define "pratique.proxyEnv" -}}
{{- with (.Values.egress).proxy }}
- {name: HTTPS_PROXY, value: {{ quote . }}}
- {name: HTTP_PROXY, value: {{ quote . }}}
- name: NO_PROXY
  value: {{ concat (list "localhost" "127.0.0.1" ".svc" ".cluster.local") ($.Values.egress.noProxy | default list) | join "," | quote }}
{{- end }}
{{- end }}

{{/* The variables that the operator gives every sidecar and audit Job. */}}
{{- define "pratique.sidecarEnv" -}}
{{- include "pratique.proxyEnv" . }}
{{- with (.Values.tracing).endpoint }}
- {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ trimSuffix "/v1/traces" . | quote }}}
- {name: PRATIQUE_OTLP_TEXT, value: {{ $.Values.tracing.text | default false | quote }}}
{{- with $.Values.tracing.headersSecret }}
- name: OTEL_EXPORTER_OTLP_HEADERS
  valueFrom: {secretKeyRef: {name: {{ quote . }}, key: headers, optional: true}}
{{- end }}
{{- end }}
{{- end }}
