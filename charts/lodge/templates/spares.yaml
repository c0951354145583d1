{{- /* Where the spares of plans with sharedSpares run. It is never a tenant. */ -}}
{{- $namespace := include "lodge.sharedNamespace" . -}}
{{- if and (le (len $namespace) 63) (ne (toString .Values.executor.sharedSpareBudget) "0") -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
    pod-security.kubernetes.io/enforce: baseline
---
# It has no rights, and no pod mounts its token. Pull secrets for the runtimes' images go here.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-fetcher
  namespace: {{ $namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
automountServiceAccountToken: false
---
# Pods of different tenants are neighbours here. The executor adds a policy for each kind of egress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-lodge
  namespace: {{ $namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lodge-shared-spares
  namespace: {{ $namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [egress-open, egress-external, egress-closed]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lodge-shared-spares
  namespace: {{ $namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lodge-shared-spares
subjects:
  - kind: ServiceAccount
    name: fission-executor
    namespace: {{ .Release.Namespace }}
{{- end }}
