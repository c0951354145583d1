{{- /* What people get. No role here writes status, Tenants or TenantPlans. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-view
  labels:
    app.kubernetes.io/part-of: lodge
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [fission.io]
    resources: [environments, packages, functions, functionversions, functionaliases, httptriggers, timetriggers, kuberneteswatchtriggers, messagequeuetriggers, canaryconfigs, workflows]
    verbs: [get, list, watch]
  - apiGroups: [lodge.dev]
    resources: [tenants]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-edit
  labels:
    app.kubernetes.io/part-of: lodge
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [fission.io]
    resources: [environments, packages, functions, functionversions, functionaliases, httptriggers, timetriggers, kuberneteswatchtriggers, messagequeuetriggers, canaryconfigs, workflows]
    verbs: [create, update, patch, delete, deletecollection]
---
# For customers: functions and nothing else. Kubernetes' own edit role also lets
# its holder run any pod and add NetworkPolicies, which a plan does not govern.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-developer
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [fission.io]
    resources: [environments, packages, functions, functionversions, functionaliases, httptriggers, timetriggers, kuberneteswatchtriggers, messagequeuetriggers, canaryconfigs, workflows]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [lodge.dev]
    resources: [tenants]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [pods, events, resourcequotas, limitranges]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [fission-fetcher]
    verbs: [create]
{{- if (.Values.gateway).apiProxy }}
---
# Lets the CLI reach the gateway through the API server. The gateway checks each call itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lodge-gateway
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: [router-gateway, "router-gateway:http", "router-gateway:80"]
    verbs: [get, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lodge-gateway
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lodge-gateway
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
{{- end }}
