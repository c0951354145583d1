{{- /* A pod that fits only one node, or only a node of its own, keeps an autoscaler from removing it. */ -}}
{{- /* It yields the fields that choose nodes in each pod spec of an object, with their values. */ -}}
{{- define "lodge.policy.placement" -}}
[{{ . }}.?spec.?podspec, {{ . }}.?spec.?snapshot.?podspec, {{ . }}.?spec.?runtime.?podspec, {{ . }}.?spec.?builder.?podspec]
.map(pod, dyn(pod.orValue({}))).map(pod, ["nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"]
.filter(field, field in pod && pod[field] != null && size(pod[field]) > 0).map(field, {field: pod[field]}))
{{- end -}}
{{- if eq (toString .Values.tenantPlacement) "false" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-placement
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [fission.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [environments, functions, functionversions]
  matchConditions:
    {{- include "lodge.policy.stranger" . | nindent 4 }}
  variables:
    - name: asked
      expression: >-
        {{- include "lodge.policy.placement" "dyn(object)" | nindent 8 }}
    - name: had
      expression: >-
        {{- include "lodge.policy.placement" "dyn(oldObject)" | nindent 8 }}
  validations:
    - expression: >-
        variables.asked.all(fields, size(fields) == 0) ||
        (request.operation == "UPDATE" && variables.asked == variables.had) ||
        {{- include "lodge.policy.clusterWide" . | nindent 8 }}
      reason: Forbidden
      message: the operator chooses pods' nodes here; remove nodeSelector, affinity, tolerations and topologySpreadConstraints from the podspec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-placement
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-placement
  validationActions: [Deny]
{{- end }}
