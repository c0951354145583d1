{{- if ne (toString .Values.executor.flowSchema) "false" -}}
# The API server queues all requests of one account together, so a busy leader could lose its Lease behind its own work.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: lodge-leader-election
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  priorityLevelConfiguration:
    name: leader-election
  matchingPrecedence: 250
  distinguisherMethod:
    type: ByUser
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: fission-executor
            namespace: {{ .Release.Namespace }}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, create, update]
          namespaces: [{{ quote .Release.Namespace }}]
{{- end }}
