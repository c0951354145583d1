{{- /* docs/reference/rights.md gives the reason for every right; internal/model/rights is the table behind it. */ -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-executor
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
  {{- include "lodge.accountAnnotations" .Values.executor }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-executor
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [lodge.dev]
    resources: [tenantplans]
    verbs: [list, watch]
  - apiGroups: [lodge.dev]
    resources: [tenants]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [lodge.dev]
    resources: [tenants/status, tenantplans/status]
    verbs: [patch]
  - apiGroups: [fission.io]
    resources: [environments, packages, functions, functionversions, functionaliases, httptriggers, timetriggers, kuberneteswatchtriggers, messagequeuetriggers, canaryconfigs, workflows]
    verbs: [get, list, watch]
  - apiGroups: [fission.io]
    resources: [environments/status, packages/status, functions/status, functionversions/status, functionaliases/status, httptriggers/status, timetriggers/status, kuberneteswatchtriggers/status, messagequeuetriggers/status, canaryconfigs/status, workflows/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [pods, serviceaccounts, resourcequotas, limitranges]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    resourceNames: [kubernetes]
    verbs: [list, watch]
  # The policy lodge-executor-bindings confines these three rules to tenants.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [list, watch, create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    resourceNames: [lodge-executor, fission-fetcher, lodge-console]
    verbs: [get, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [lodge-tenant-executor, lodge-fetcher, lodge-tenant-console]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lodge-executor
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lodge-executor
subjects:
  - kind: ServiceAccount
    name: fission-executor
    namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fission-executor
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [lodge-executor]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lodge-mesh-key, lodge-signing-key]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [lodge-timers]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [lodge-queues]
    verbs: [get]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [lodge-routers]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fission-executor
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-executor
subjects:
  - kind: ServiceAccount
    name: fission-executor
    namespace: {{ .Release.Namespace }}
