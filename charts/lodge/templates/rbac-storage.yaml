apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-storagesvc
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
  {{- include "lodge.accountAnnotations" .Values.storage }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-storage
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
    resources: [packages]
    verbs: [get, list]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lodge-storage
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lodge-storage
subjects:
  - kind: ServiceAccount
    name: fission-storagesvc
    namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fission-storagesvc
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lodge-mesh-key]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fission-storagesvc
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-storagesvc
subjects:
  - kind: ServiceAccount
    name: fission-storagesvc
    namespace: {{ .Release.Namespace }}
