{{- /* The rules for versions and aliases that are too costly for a CRD, or that need a second object. */ -}}
{{- define "lodge.policy.metadata" -}}
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: {{ . }}
  labels:
    app.kubernetes.io/part-of: lodge
{{- end -}}
{{ include "lodge.policy.metadata" "lodge-versions" }}
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [fission.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [functionversions]
  validations:
    - expression: request.operation == "UPDATE" || object.metadata.name == object.spec.functionName + "-v" + string(object.spec.sequence)
      message: metadata.name must be <functionName>-v<sequence>
    - expression: request.operation == "CREATE" || object.spec == oldObject.spec
      message: the spec of a FunctionVersion never changes; change the Function to get a new version
---
{{ include "lodge.policy.metadata" "lodge-versions" }}
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-versions
  validationActions: [Deny]
---
{{ include "lodge.policy.metadata" "lodge-aliases" }}
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [fission.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [functionaliases]
  matchConditions:
    - name: new-spec
      expression: request.operation == "CREATE" || object.spec != oldObject.spec
  variables:
    - name: prefix
      expression: object.spec.functionName + "-v"
    - name: named
      expression: '[object.spec.?version.orValue(""), object.spec.?secondaryVersion.orValue("")].filter(name, name != "")'
  validations:
    - expression: '!(object.metadata.name.startsWith(variables.prefix) && object.metadata.name.substring(size(variables.prefix)).matches("^[0-9]+$"))'
      message: an alias may not be named like a version of its function, <functionName>-v<number>
    - expression: variables.named.all(name, name.startsWith(variables.prefix) && name.substring(size(variables.prefix)).matches("^[0-9]+$"))
      message: version and secondaryVersion must be full names of the function's own versions, <functionName>-v<number>
---
{{ include "lodge.policy.metadata" "lodge-aliases" }}
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-aliases
  validationActions: [Deny]
---
# This runs once for each alias of the version's namespace. It fails open, since the alias then says what it lacks.
{{ include "lodge.policy.metadata" "lodge-aliased-versions" }}
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: fission.io/v1, kind: FunctionAlias}
  matchConstraints:
    resourceRules:
      - apiGroups: [fission.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [functionversions]
  matchConditions:
    # The versions of a Function or a namespace that is going go with it.
    {{- include "lodge.policy.notKubernetes" . | nindent 4 }}
  validations:
    - expression: >-
        !(oldObject.metadata.name in [params.spec.?version.orValue(""), params.spec.?secondaryVersion.orValue(""),
        has(params.spec.packageDigest) ? params.?status.?resolvedVersion.orValue("") : ""])
      reason: Forbidden
      messageExpression: '"the alias " + params.metadata.name + " names this version; move or delete the alias first"'
---
{{ include "lodge.policy.metadata" "lodge-aliased-versions" }}
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-aliased-versions
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
# RBAC cannot say which Packages the executor may write.
{{ include "lodge.policy.metadata" "lodge-version-packages" }}
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [fission.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [packages]
  variables:
    - name: copy
      expression: '(request.operation == "CREATE" ? object : oldObject).metadata.?labels[?"lodge.dev/role"].orValue("") == "version"'
  validations:
    - expression: >-
        request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:fission-executor" ||
        (variables.copy && (request.operation != "CREATE" || (object.metadata.name.endsWith("-pkg") && !has(object.spec.source))))
      reason: Forbidden
      message: the executor may write only the Packages of versions, which have the label lodge.dev/role=version and no source
    - expression: '!variables.copy || request.operation != "UPDATE" || object.spec == oldObject.spec'
      message: this Package is the code of a FunctionVersion, and never changes; change the Function's own Package
---
{{ include "lodge.policy.metadata" "lodge-version-packages" }}
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-version-packages
  validationActions: [Deny]
