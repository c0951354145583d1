{{- if .Values.monitoring.alerts -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: lodge
  namespace: {{ .Release.Namespace }}
  labels:
    {{- merge (dict "app.kubernetes.io/part-of" "lodge") .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | trim | nindent 2 }}
    {{- if include "lodge.hasConsole" . }}
    {{- (.Files.Get "monitoring/console-alerts.yaml" | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}
