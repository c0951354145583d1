{{- if .Values.monitoring.dashboard -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: lodge-dashboard
  namespace: {{ .Release.Namespace }}
  labels:
    {{- merge (dict "app.kubernetes.io/part-of" "lodge") .Values.monitoring.dashboardLabels | toYaml | nindent 4 }}
data:
  lodge.json: |
    {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
