{{- if .Values.monitoring.serviceMonitor -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: lodge
  namespace: {{ .Release.Namespace }}
  labels:
    {{- merge (dict "app.kubernetes.io/part-of" "lodge") .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: lodge
  jobLabel: app.kubernetes.io/component
  endpoints:
    - port: metrics
      # Metrics about a tenant have a namespace label of their own.
      honorLabels: true
{{- end }}
