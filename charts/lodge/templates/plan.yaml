{{- with .Values.defaultPlan.spec -}}
apiVersion: lodge.dev/v1
kind: TenantPlan
metadata:
  name: {{ $.Values.defaultPlan.name }}
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  {{- toYaml . | nindent 2 }}
{{- end }}
