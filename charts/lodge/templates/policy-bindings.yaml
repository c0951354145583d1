{{- /* RBAC cannot say in which namespaces, or to whom, the executor may bind its roles. This does. */ -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-executor-bindings
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [rolebindings]
  matchConditions:
    - name: executor
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:fission-executor"
  variables:
    {{- include "lodge.policy.tenant" . | nindent 4 }}
    - name: grant
      expression: >-
        [object.metadata.name, object.roleRef.kind, object.roleRef.name] +
        object.?subjects.orValue([]).map(s, s.kind + ":" + s.?namespace.orValue("") + ":" + s.name)
  validations:
    - expression: >-
        variables.tenant ||
        (request.operation == "DELETE" && "lodge.dev/role" in oldObject.metadata.?labels.orValue({}))
      reason: Forbidden
      message: the executor may bind roles only in a namespace that has fission.io/managed=true or is in the chart's value "namespaces", and never in Lodge's or Kubernetes' own
    - expression: >-
        request.operation == "DELETE" ? oldObject.metadata.name in ["lodge-executor", "fission-fetcher", "lodge-console"] : (
        variables.grant == ["lodge-executor", "ClusterRole", "lodge-tenant-executor", "ServiceAccount:{{ .Release.Namespace }}:fission-executor"] ||
        variables.grant == ["lodge-console", "ClusterRole", "lodge-tenant-console", "ServiceAccount:{{ .Release.Namespace }}:lodge-console"] ||
        variables.grant == ["fission-fetcher", "ClusterRole", "lodge-fetcher", "ServiceAccount:" + request.namespace + ":fission-fetcher"])
      reason: Forbidden
      message: the executor may write only the RoleBindings lodge-executor, fission-fetcher and lodge-console, each with its own role and subject
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-executor-bindings
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-executor-bindings
  validationActions: [Deny]
