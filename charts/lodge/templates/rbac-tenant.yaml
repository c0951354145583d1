{{- /* The roles that the executor binds inside each tenant. Nothing binds them cluster-wide. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-tenant-executor
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [serviceaccounts, resourcequotas, limitranges]
    verbs: [get, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create, patch, delete]
  - apiGroups: [authorization.k8s.io]
    resources: [localsubjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [get, update, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get]
  - apiGroups: [fission.io]
    resources: [environments/finalizers, packages/finalizers, functions/finalizers, functionversions/finalizers]
    verbs: [update]
  - apiGroups: [fission.io]
    resources: [functionversions]
    verbs: [create, delete]
  # The policy lodge-version-packages confines this rule to the copies that versions run.
  - apiGroups: [fission.io]
    resources: [packages]
    verbs: [create, patch, delete]
  - apiGroups: [fission.io]
    resources: [httptriggers, functionaliases]
    verbs: [patch]
  - apiGroups: [""]
    resources: [services, replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-fetcher
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get]
  - apiGroups: [fission.io]
    resources: [packages]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lodge-tenant-console
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [fission.io]
    resources: [environments, packages, functions, functionversions, functionaliases, httptriggers, timetriggers, kuberneteswatchtriggers, messagequeuetriggers, canaryconfigs, workflows]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # The policy lodge-token-secrets keeps it from Secrets that Kubernetes would fill with a token.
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
