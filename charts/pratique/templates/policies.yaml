apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-requested-by}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [pratique.dev], apiVersions: ["*"], operations: [CREATE], resources: [readmissionapprovals, gatedecisions]}
  validations:
    - expression: object.spec.requestedBy == request.userInfo.username
      messageExpression: "'spec.requestedBy must be your own user name, ' + request.userInfo.username"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-no-approver}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [pratique.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [domainprofiles]}
  validations:
    - expression: >-
        object.?spec.?gate.?mode.orValue('Enforce') == 'Observe'
        || size(object.?spec.?readmission.?approvers.orValue([])) > 0
      message: this profile enforces and has no approver, so nobody could lift a quarantine; add spec.readmission.approvers
---
# A schema cannot limit how deep a free-form field goes. An object that is too deep already can still be annotated.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-nesting}
spec:
  # Keys that nest nearly 10,000 deep are stored and cannot be read back, which fails every list of that kind.
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pratique.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [modeldeployments, auditruns, domainprofiles]}
  matchConditions:
    - name: spec-changes
      expression: has(object.spec) && (oldObject == null || object.?spec != oldObject.?spec)
  validations:
    - expression: {{ include "pratique.nestsAtMost" 64 | quote }}
      message: "spec: values are nested more than 64 levels deep"
---
# The ledger trusts a pod's labels to say whose evidence it may write, and a Service trusts them to say
# that it has a sidecar. So only the operator, and the controllers that carry out its objects, may set them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-reserved-labels}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: pratique.dev/model, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/status, configmaps]}
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, replicasets]}
  matchConditions:
    - name: not-the-operator
      expression: request.userInfo.username != {{ include "pratique.operatorUser" . | squote }}
  variables:
    {{- if (.Values.webhook).enabled }}
    # In these namespaces the webhook refuses any new pod that brings this label with it.
    - name: isInjected
      expression: >-
        request.operation == 'CREATE' && request.kind.kind == 'Pod'
        && request.namespace != {{ .Release.Namespace | squote }}
        && object.metadata.?labels[?'pratique.dev/attached'].hasValue()
        && has(namespaceObject.metadata.labels) && 'pratique.dev/attach' in namespaceObject.metadata.labels
        && namespaceObject.metadata.labels['pratique.dev/attach'] == 'enabled'
    {{- else }}
    - {name: isInjected, expression: "false"}
    {{- end }}
    - name: isController
      expression: >-
        request.userInfo.username == 'system:kube-controller-manager'
        || request.userInfo.username in ['deployment', 'replicaset', 'job'].map(name,
          'system:serviceaccount:kube-system:' + name + '-controller')
    - name: keepsLabels
      expression: >-
        oldObject != null && ['model', 'role', 'lane'].all(name,
          object.metadata.?labels[?('pratique.dev/' + name)] == oldObject.metadata.?labels[?('pratique.dev/' + name)])
  validations:
    - expression: variables.isController || variables.keepsLabels || variables.isInjected
      message: only the Pratique operator sets or removes pratique.dev labels
      reason: Forbidden
    - expression: >-
        variables.isController || oldObject == null || (
          request.kind.kind == 'ConfigMap' ? object.?data == oldObject.?data
          : request.kind.kind == 'Pod' ? object.spec.containers.map(c, c.image) == oldObject.spec.containers.map(c, c.image)
            && object.spec.?initContainers.orValue([]).map(c, c.image) == oldObject.spec.?initContainers.orValue([]).map(c, c.image)
          : object.spec.template.spec == oldObject.spec.template.spec
            && object.spec.template.metadata.?labels == oldObject.spec.template.metadata.?labels)
      message: this belongs to a ModelDeployment; change that instead
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-reserved-templates}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, replicasets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs]}
  variables:
    - name: model
      expression: object.spec.template.?metadata.?labels[?'pratique.dev/model']
  validations:
    - expression: >-
        !variables.model.hasValue()
        || (oldObject != null && variables.model == oldObject.spec.template.?metadata.?labels[?'pratique.dev/model'])
        || request.userInfo.username in [{{ include "pratique.operatorUser" . | squote }},
          'system:kube-controller-manager', 'system:serviceaccount:kube-system:deployment-controller']
      message: only the Pratique operator puts the label pratique.dev/model in a pod template
      reason: Forbidden
---
# A sidecar mounts the ConfigMap NAME-pratique. One that was made first could give it a fence and a profile.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pratique-reserved-fence}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: pratique.dev/model, operator: DoesNotExist}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
  validations:
    - expression: >-
        !object.metadata.name.endsWith('-pratique')
        || !(object.?data[?'fence.json'].hasValue() || object.?binaryData[?'fence.json'].hasValue())
      message: only the Pratique operator writes a model's fence
      reason: Forbidden
{{- range $name, $action := dict "requested-by" "Deny" "no-approver" "Warn" "nesting" "Deny" "reserved-labels" "Deny" "reserved-templates" "Deny" "reserved-fence" "Deny" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pratique-{{ $name }}}
spec:
  policyName: pratique-{{ $name }}
  validationActions: [{{ $action }}]
{{- end }}
