{{- if .Values.hideMetricsFromTenants }}
# Metrics name every tenant and function. The other ports check their callers themselves.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lodge
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: lodge
  policyTypes: [Ingress]
  ingress:
    - ports:
        {{- range list 8000 8888 8889 8890 8891 8892 }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: fission.io/managed, operator: NotIn, values: ["true"]}
              - {key: fission.io/enabled, operator: NotIn, values: ["true"]}
              - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ append (.Values.namespaces | default list) (include "lodge.sharedNamespace" . | trunc 63 | trimSuffix "-") | toJson }}}
{{- end }}
