{{- /*
Lodge trusts its own label, so only Lodge may use it. Whoever holds the same right in every
namespace is no tenant and passes too: cluster admins, Kubernetes' controllers, network plugins.
*/ -}}
{{- define "lodge.policy.stranger" -}}
- name: not-the-executor
  expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:fission-executor"
{{ include "lodge.policy.notKubernetes" . }}
{{- end -}}
{{- define "lodge.policy.notKubernetes" -}}
- name: not-kubernetes
  expression: >-
    request.userInfo.username != "system:kube-controller-manager" &&
    !request.userInfo.username.startsWith("system:serviceaccount:kube-system:")
{{- end -}}
{{- /* The namespaces that are never tenants, as in internal/model/membership. */ -}}
{{- define "lodge.reserved" -}}
{{ list .Release.Namespace (include "lodge.sharedNamespace" .) "kube-system" "kube-public" "kube-node-lease" | toJson }}
{{- end -}}
{{- define "lodge.policy.tenant" -}}
- name: installed
  expression: {{ .Values.namespaces | default list | toJson | squote }}
- name: reserved
  expression: 'request.namespace in {{ include "lodge.reserved" . }}'
- name: asked
  expression: >-
    request.namespace in variables.installed ||
    namespaceObject.metadata.?labels[?"fission.io/managed"].orValue("") == "true" ||
    namespaceObject.metadata.?labels[?"fission.io/enabled"].orValue("") == "true"
- name: tenant
  expression: variables.asked && !variables.reserved
{{- end -}}
{{- define "lodge.policy.clusterWide" -}}
(request.operation == "UPDATE" ? ["patch", "update"] : [request.operation.lowerAscii()]).exists(verb,
authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-objects
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    # No expression runs for an object that has the label neither before nor after.
    objectSelector:
      matchExpressions:
        - {key: lodge.dev/role, operator: Exists}
    resourceRules:
      # Deleting and evicting a pod stays open: Lodge replaces it.
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [pods, pods/ephemeralcontainers, pods/resize]
      - apiGroups: ["", apps, autoscaling, networking.k8s.io, rbac.authorization.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [serviceaccounts, resourcequotas, limitranges, deployments, replicasets, horizontalpodautoscalers, networkpolicies, ingresses, rolebindings]
  matchConditions:
    {{- include "lodge.policy.stranger" . | nindent 4 }}
  validations:
    - expression: >-
        {{- include "lodge.policy.clusterWide" . | nindent 8 }}
      reason: Forbidden
      message: objects with the label lodge.dev/role are Lodge's own; change the Function or Environment instead
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-objects
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-objects
  validationActions: [Deny]
---
# Kubernetes' controllers make pods for anyone, so the label is kept out of pod templates too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-pod-templates
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: ["", apps, batch]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers, deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs]
  matchConditions:
    {{- include "lodge.policy.stranger" . | nindent 4 }}
  variables:
    - name: workload
      expression: 'request.resource.resource == "cronjobs" ? dyn(object).spec.jobTemplate : dyn(object)'
  validations:
    - expression: >-
        !("lodge.dev/role" in variables.workload.?spec.?template.?metadata.?labels.orValue({})) ||
        {{- include "lodge.policy.clusterWide" . | nindent 8 }}
      reason: Forbidden
      message: pods with the label lodge.dev/role are Lodge's own; remove it from the pod template
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-pod-templates
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-pod-templates
  validationActions: [Deny]
---
# Kubernetes fills such a Secret with a token that never expires, and any function could name it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-token-secrets
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [secrets]
  matchConditions:
    - name: token
      expression: object.?type.orValue("") == "kubernetes.io/service-account-token"
    {{- include "lodge.policy.stranger" . | nindent 4 }}
  variables:
    {{- include "lodge.policy.tenant" . | nindent 4 }}
  validations:
    - expression: >-
        !variables.tenant ||
        {{- include "lodge.policy.clusterWide" . | nindent 8 }}
      reason: Forbidden
      message: a tenant may not have Secrets of type kubernetes.io/service-account-token, since its functions could read them; use "kubectl create token"
    # The console can take a tenant's label off, and has its rights there until the offboarding ends.
    - expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:lodge-console"
      reason: Forbidden
      message: the console may not write Secrets of type kubernetes.io/service-account-token
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-token-secrets
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-token-secrets
  validationActions: [Deny]
