# Code generated from charts/lodge by "make generate". DO NOT EDIT.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lodge-console
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-executor
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-router
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-storagesvc
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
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
---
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lodge-console
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lodge-console
subjects:
  - kind: ServiceAccount
    name: lodge-console
    namespace: fission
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
    namespace: fission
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
    namespace: fission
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
    namespace: fission
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fission-executor
  namespace: fission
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
kind: Role
metadata:
  name: fission-router
  namespace: fission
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
kind: Role
metadata:
  name: fission-storagesvc
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lodge-mesh-key]
    verbs: [get]
---
# Lets the CLI reach the gateway through the API server. The gateway checks each call itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lodge-gateway
  namespace: fission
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
  name: fission-executor
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-executor
subjects:
  - kind: ServiceAccount
    name: fission-executor
    namespace: fission
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fission-router
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-router
subjects:
  - kind: ServiceAccount
    name: fission-router
    namespace: fission
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fission-storagesvc
  namespace: fission
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fission-storagesvc
subjects:
  - kind: ServiceAccount
    name: fission-storagesvc
    namespace: fission
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lodge-gateway
  namespace: fission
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
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lodge-executor-bindings
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [rolebindings]
  matchConditions:
    - name: executor
      expression: request.userInfo.username == "system:serviceaccount:fission:fission-executor"
  variables:
    - name: installed
      expression: '["default"]'
    - name: reserved
      expression: 'request.namespace in ["fission","fission-spares","kube-system","kube-public","kube-node-lease"]'
    - name: asked
      expression: >-
        request.namespace in variables.installed ||
        namespaceObject.metadata.?labels[?"fission.io/managed"].orValue("") == "true" ||
        namespaceObject.metadata.?labels[?"fission.io/enabled"].orValue("") == "true"
    - name: tenant
      expression: variables.asked && !variables.reserved
    - name: grant
      expression: >-
        [object.metadata.name, object.roleRef.kind, object.roleRef.name] +
        object.?subjects.orValue([]).map(s, s.kind + ":" + s.?namespace.orValue("") + ":" + s.name)
  validations:
    - expression: >-
        variables.tenant ||
        (request.operation == "DELETE" && "lodge.dev/role" in oldObject.metadata.?labels.orValue({}))
      reason: Forbidden
      message: the executor may bind roles only in a namespace that has fission.io/managed=true or is in the chart's value "namespaces", and never in Lodge's or Kubernetes' own
    - expression: >-
        request.operation == "DELETE" ? oldObject.metadata.name in ["lodge-executor", "fission-fetcher", "lodge-console"] : (
        variables.grant == ["lodge-executor", "ClusterRole", "lodge-tenant-executor", "ServiceAccount:fission:fission-executor"] ||
        variables.grant == ["lodge-console", "ClusterRole", "lodge-tenant-console", "ServiceAccount:fission:lodge-console"] ||
        variables.grant == ["fission-fetcher", "ClusterRole", "lodge-fetcher", "ServiceAccount:" + request.namespace + ":fission-fetcher"])
      reason: Forbidden
      message: the executor may write only the RoleBindings lodge-executor, fission-fetcher and lodge-console, each with its own role and subject
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-console-namespaces
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [namespaces]
  matchConditions:
    - name: console
      expression: request.userInfo.username == "system:serviceaccount:fission:lodge-console"
  variables:
    - name: installed
      expression: '["default"]'
    - name: name
      expression: '(request.operation == "CREATE" ? object : oldObject).metadata.name'
    - name: tenantLabels
      expression: '["fission.io/managed", "fission.io/enabled"]'
    - name: ownAnnotations
      expression: '["lodge.dev/plan", "lodge.dev/hosts", "lodge.dev/host-claims", "lodge.dev/suspended", "lodge.dev/suspension-reason"]'
    - name: labels
      expression: object.metadata.?labels.orValue({})
    - name: oldLabels
      expression: oldObject.metadata.?labels.orValue({})
    - name: annotations
      expression: object.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: oldObject.metadata.?annotations.orValue({})
  validations:
    - expression: '!(variables.name in ["fission","fission-spares","kube-system","kube-public","kube-node-lease"])'
      reason: Forbidden
      message: the console may not write Lodge's or Kubernetes' own namespaces
    # A tenant that is named at install is trusted with more than others.
    - expression: request.operation != "CREATE" || !(variables.name.startsWith("kube-") || variables.name in variables.installed)
      reason: Forbidden
      message: the console may not create a namespace whose name starts with kube- or is in the chart's value "namespaces"
    - expression: >-
        request.operation != "CREATE" || (
        variables.labels[?"fission.io/managed"].orValue("") == "true" &&
        variables.labels[?"lodge.dev/created-by"].orValue("") == "console")
      reason: Forbidden
      message: the console may create only a namespace with the labels fission.io/managed=true and lodge.dev/created-by=console
    - expression: >-
        request.operation != "CREATE" || (
        variables.labels.all(key, key in ["fission.io/managed", "lodge.dev/created-by", "lodge.dev/suspended", "kubernetes.io/metadata.name"]) &&
        variables.annotations.all(key, key in variables.ownAnnotations || key == "lodge.dev/sign-up") &&
        !has(object.metadata.generateName) && !has(object.metadata.finalizers) && !has(object.metadata.ownerReferences) &&
        object.?spec.?finalizers.orValue([]).all(finalizer, finalizer == "kubernetes"))
      reason: Forbidden
      message: a namespace that the console creates may have only Lodge's own labels and annotations, and no finalizer or owner
    - expression: >-
        request.operation != "UPDATE" || variables.name in variables.installed ||
        variables.tenantLabels.exists(key, variables.oldLabels[?key].orValue("") == "true")
      reason: Forbidden
      message: the console may change only a namespace that is a tenant already
    - expression: >-
        request.operation != "UPDATE" || (
        variables.labels.all(key, key == "lodge.dev/suspended" || (key in variables.oldLabels && variables.oldLabels[key] == variables.labels[key])) &&
        variables.oldLabels.all(key, key in variables.labels || key == "lodge.dev/suspended" || key in variables.tenantLabels))
      reason: Forbidden
      message: of a namespace's labels, the console may only write lodge.dev/suspended, and remove those that make it a tenant
    - expression: >-
        request.operation != "UPDATE" || (
        variables.annotations.all(key, key in variables.ownAnnotations || (key in variables.oldAnnotations && variables.oldAnnotations[key] == variables.annotations[key])) &&
        variables.oldAnnotations.all(key, key in variables.annotations || key in variables.ownAnnotations))
      reason: Forbidden
      message: of a namespace's annotations, the console may write only Lodge's for the plan, the hosts and the suspension
    - expression: >-
        request.operation != "UPDATE" || (
        object.metadata.?generateName == oldObject.metadata.?generateName &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.?spec.?finalizers == oldObject.?spec.?finalizers)
      reason: Forbidden
      message: the console may change nothing of a namespace but labels and annotations
    - expression: request.operation != "DELETE" || variables.oldLabels[?"lodge.dev/created-by"].orValue("") == "console"
      reason: Forbidden
      message: the console may delete only a namespace that it created
---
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
    - name: not-the-executor
      expression: request.userInfo.username != "system:serviceaccount:fission:fission-executor"
    - name: not-kubernetes
      expression: >-
        request.userInfo.username != "system:kube-controller-manager" &&
        !request.userInfo.username.startsWith("system:serviceaccount:kube-system:")
  validations:
    - expression: >-
        (request.operation == "UPDATE" ? ["patch", "update"] : [request.operation.lowerAscii()]).exists(verb,
        authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
      reason: Forbidden
      message: objects with the label lodge.dev/role are Lodge's own; change the Function or Environment instead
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
    - name: not-the-executor
      expression: request.userInfo.username != "system:serviceaccount:fission:fission-executor"
    - name: not-kubernetes
      expression: >-
        request.userInfo.username != "system:kube-controller-manager" &&
        !request.userInfo.username.startsWith("system:serviceaccount:kube-system:")
  variables:
    - name: workload
      expression: 'request.resource.resource == "cronjobs" ? dyn(object).spec.jobTemplate : dyn(object)'
  validations:
    - expression: >-
        !("lodge.dev/role" in variables.workload.?spec.?template.?metadata.?labels.orValue({})) ||
        (request.operation == "UPDATE" ? ["patch", "update"] : [request.operation.lowerAscii()]).exists(verb,
        authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
      reason: Forbidden
      message: pods with the label lodge.dev/role are Lodge's own; remove it from the pod template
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
    - name: not-the-executor
      expression: request.userInfo.username != "system:serviceaccount:fission:fission-executor"
    - name: not-kubernetes
      expression: >-
        request.userInfo.username != "system:kube-controller-manager" &&
        !request.userInfo.username.startsWith("system:serviceaccount:kube-system:")
  variables:
    - name: installed
      expression: '["default"]'
    - name: reserved
      expression: 'request.namespace in ["fission","fission-spares","kube-system","kube-public","kube-node-lease"]'
    - name: asked
      expression: >-
        request.namespace in variables.installed ||
        namespaceObject.metadata.?labels[?"fission.io/managed"].orValue("") == "true" ||
        namespaceObject.metadata.?labels[?"fission.io/enabled"].orValue("") == "true"
    - name: tenant
      expression: variables.asked && !variables.reserved
  validations:
    - expression: >-
        !variables.tenant ||
        (request.operation == "UPDATE" ? ["patch", "update"] : [request.operation.lowerAscii()]).exists(verb,
        authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
      reason: Forbidden
      message: a tenant may not have Secrets of type kubernetes.io/service-account-token, since its functions could read them; use "kubectl create token"
    # The console can take a tenant's label off, and has its rights there until the offboarding ends.
    - expression: request.userInfo.username != "system:serviceaccount:fission:lodge-console"
      reason: Forbidden
      message: the console may not write Secrets of type kubernetes.io/service-account-token
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-versions
  labels:
    app.kubernetes.io/part-of: lodge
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
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-aliases
  labels:
    app.kubernetes.io/part-of: lodge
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
# This runs once for each alias of the version's namespace. It fails open, since the alias then says what it lacks.
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-aliased-versions
  labels:
    app.kubernetes.io/part-of: lodge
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
    - name: not-kubernetes
      expression: >-
        request.userInfo.username != "system:kube-controller-manager" &&
        !request.userInfo.username.startsWith("system:serviceaccount:kube-system:")
  validations:
    - expression: >-
        !(oldObject.metadata.name in [params.spec.?version.orValue(""), params.spec.?secondaryVersion.orValue(""),
        has(params.spec.packageDigest) ? params.?status.?resolvedVersion.orValue("") : ""])
      reason: Forbidden
      messageExpression: '"the alias " + params.metadata.name + " names this version; move or delete the alias first"'
---
# RBAC cannot say which Packages the executor may write.
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-version-packages
  labels:
    app.kubernetes.io/part-of: lodge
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
        request.userInfo.username != "system:serviceaccount:fission:fission-executor" ||
        (variables.copy && (request.operation != "CREATE" || (object.metadata.name.endsWith("-pkg") && !has(object.spec.source))))
      reason: Forbidden
      message: the executor may write only the Packages of versions, which have the label lodge.dev/role=version and no source
    - expression: '!variables.copy || request.operation != "UPDATE" || object.spec == oldObject.spec'
      message: this Package is the code of a FunctionVersion, and never changes; change the Function's own Package
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-executor-bindings
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-executor-bindings
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-console-namespaces
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-console-namespaces
  validationActions: [Deny]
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
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lodge-token-secrets
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  policyName: lodge-token-secrets
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-versions
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-versions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-aliases
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-aliases
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-aliased-versions
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-aliased-versions
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: lodge-version-packages
  labels:
    app.kubernetes.io/part-of: lodge
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: lodge-version-packages
  validationActions: [Deny]
---
apiVersion: v1
kind: Namespace
metadata:
  name: fission-spares
  labels:
    app.kubernetes.io/part-of: lodge
    pod-security.kubernetes.io/enforce: baseline
---
# Pods of different tenants are neighbours here. The executor adds a policy for each kind of egress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-lodge
  namespace: fission-spares
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: fission
---
# It has no rights, and no pod mounts its token. Pull secrets for the runtimes' images go here.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fission-fetcher
  namespace: fission-spares
  labels:
    app.kubernetes.io/part-of: lodge
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lodge-shared-spares
  namespace: fission-spares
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
  namespace: fission-spares
  labels:
    app.kubernetes.io/part-of: lodge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lodge-shared-spares
subjects:
  - kind: ServiceAccount
    name: fission-executor
    namespace: fission
