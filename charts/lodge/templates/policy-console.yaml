{{- /*
RBAC cannot say which Namespaces, or which of their keys, the console may write. This does.
It is there without a console too, so that it is in force before the console's rights are.
*/ -}}
{{ include "lodge.policy.metadata" "lodge-console-namespaces" }}
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [namespaces]
  matchConditions:
    - name: console
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:lodge-console"
  variables:
    - name: installed
      expression: {{ .Values.namespaces | default list | toJson | squote }}
    - name: name
      expression: '(request.operation == "CREATE" ? object : oldObject).metadata.name'
    - name: tenantLabels
      expression: '["fission.io/managed", "fission.io/enabled"]'
    - name: ownAnnotations
      expression: '["lodge.dev/plan", "lodge.dev/hosts", "lodge.dev/host-claims", "lodge.dev/suspended", "lodge.dev/suspension-reason"]'
    - name: labels
      expression: object.metadata.?labels.orValue({})
    - name: oldLabels
      expression: oldObject.metadata.?labels.orValue({})
    - name: annotations
      expression: object.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: oldObject.metadata.?annotations.orValue({})
  validations:
    - expression: '!(variables.name in {{ include "lodge.reserved" . }})'
      reason: Forbidden
      message: the console may not write Lodge's or Kubernetes' own namespaces
    # A tenant that is named at install is trusted with more than others.
    - expression: request.operation != "CREATE" || !(variables.name.startsWith("kube-") || variables.name in variables.installed)
      reason: Forbidden
      message: the console may not create a namespace whose name starts with kube- or is in the chart's value "namespaces"
    - expression: >-
        request.operation != "CREATE" || (
        variables.labels[?"fission.io/managed"].orValue("") == "true" &&
        variables.labels[?"lodge.dev/created-by"].orValue("") == "console")
      reason: Forbidden
      message: the console may create only a namespace with the labels fission.io/managed=true and lodge.dev/created-by=console
    - expression: >-
        request.operation != "CREATE" || (
        variables.labels.all(key, key in ["fission.io/managed", "lodge.dev/created-by", "lodge.dev/suspended", "kubernetes.io/metadata.name"]) &&
        variables.annotations.all(key, key in variables.ownAnnotations || key == "lodge.dev/sign-up") &&
        !has(object.metadata.generateName) && !has(object.metadata.finalizers) && !has(object.metadata.ownerReferences) &&
        object.?spec.?finalizers.orValue([]).all(finalizer, finalizer == "kubernetes"))
      reason: Forbidden
      message: a namespace that the console creates may have only Lodge's own labels and annotations, and no finalizer or owner
    - expression: >-
        request.operation != "UPDATE" || variables.name in variables.installed ||
        variables.tenantLabels.exists(key, variables.oldLabels[?key].orValue("") == "true")
      reason: Forbidden
      message: the console may change only a namespace that is a tenant already
    - expression: >-
        request.operation != "UPDATE" || (
        variables.labels.all(key, key == "lodge.dev/suspended" || (key in variables.oldLabels && variables.oldLabels[key] == variables.labels[key])) &&
        variables.oldLabels.all(key, key in variables.labels || key == "lodge.dev/suspended" || key in variables.tenantLabels))
      reason: Forbidden
      message: of a namespace's labels, the console may only write lodge.dev/suspended, and remove those that make it a tenant
    - expression: >-
        request.operation != "UPDATE" || (
        variables.annotations.all(key, key in variables.ownAnnotations || (key in variables.oldAnnotations && variables.oldAnnotations[key] == variables.annotations[key])) &&
        variables.oldAnnotations.all(key, key in variables.annotations || key in variables.ownAnnotations))
      reason: Forbidden
      message: of a namespace's annotations, the console may write only Lodge's for the plan, the hosts and the suspension
    - expression: >-
        request.operation != "UPDATE" || (
        object.metadata.?generateName == oldObject.metadata.?generateName &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.?spec.?finalizers == oldObject.?spec.?finalizers)
      reason: Forbidden
      message: the console may change nothing of a namespace but labels and annotations
    - expression: request.operation != "DELETE" || variables.oldLabels[?"lodge.dev/created-by"].orValue("") == "console"
      reason: Forbidden
      message: the console may delete only a namespace that it created
---
{{ include "lodge.policy.metadata" "lodge-console-namespaces" }}
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-console-namespaces
  validationActions: [Deny]
