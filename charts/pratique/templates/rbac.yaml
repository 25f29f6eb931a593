{{- range list "operator" "ledger" }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: pratique-{{ . }}, namespace: {{ $.Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pratique-{{ . }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pratique-{{ . }}}
subjects: [{kind: ServiceAccount, name: pratique-{{ . }}, namespace: {{ $.Release.Namespace }}}]
---
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pratique-operator}
rules:
  - apiGroups: [pratique.dev]
    resources: [domainprofiles, modeldeployments, auditruns, readmissionapprovals, gatedecisions]
    verbs: [list, watch]
  - apiGroups: [pratique.dev]
    resources: [domainprofiles/status, modeldeployments/status, auditruns/status, readmissionapprovals/status, gatedecisions/status]
    verbs: [patch]
  - {apiGroups: [pratique.dev], resources: [auditruns], verbs: [create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments/scale, replicasets/scale], verbs: [patch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates, deviceclasses], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [services], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch, create]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch]}
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [pratique-evidence-reader, pratique-evidence-eraser]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: pratique-operator, namespace: {{ .Release.Namespace }}}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [pratique-ledger-key, pratique-ledger-tls, pratique-assessor-tls, pratique-webhook-tls]
    verbs: [get]
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [pratique-operator], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: pratique-operator, namespace: {{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pratique-operator}
subjects: [{kind: ServiceAccount, name: pratique-operator, namespace: {{ .Release.Namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pratique-ledger}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
---
# A profile names the Secret that lists its addresses for notifications.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: pratique-ledger, namespace: {{ .Release.Namespace }}}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: pratique-ledger, namespace: {{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pratique-ledger}
subjects: [{kind: ServiceAccount, name: pratique-ledger, namespace: {{ .Release.Namespace }}}]
