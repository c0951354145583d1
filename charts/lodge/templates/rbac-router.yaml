apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-router
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
  {{- include "lodge.accountAnnotations" .Values.router }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-router
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [lodge.dev]
    resources: [tenantplans, tenants]
    verbs: [list, watch]
  - apiGroups: [fission.io]
    resources: [functions, functionversions, functionaliases, httptriggers]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lodge-router
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lodge-router
subjects:
  - kind: ServiceAccount
    name: fission-router
    namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fission-router
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lodge-mesh-key]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fission-router
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-router
subjects:
  - kind: ServiceAccount
    name: fission-router
    namespace: {{ .Release.Namespace }}
