{{- if include "lodge.hasConsole" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lodge-console
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
  {{- include "lodge.accountAnnotations" .Values.console }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-console
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  # The policy lodge-console-namespaces confines every write.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, patch]
  - apiGroups: [lodge.dev]
    resources: [tenantplans, tenants]
    verbs: [get, list, watch]
---
# It is bound only with console.createTenants.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-console-create-tenants
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [create, delete]
{{- $roles := list "lodge-console" }}
{{- if (.Values.console).createTenants }}
{{- $roles = append $roles "lodge-console-create-tenants" }}
{{- end }}
{{- range $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ . }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ . }}
subjects:
  - kind: ServiceAccount
    name: lodge-console
    namespace: {{ $.Release.Namespace }}
{{- end }}
{{- end }}
