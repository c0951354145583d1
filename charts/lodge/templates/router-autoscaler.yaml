{{- $scaling := .Values.router.autoscaling | default dict -}}
{{- if $scaling.enabled -}}
{{- $least := include "lodge.leastRouters" . | int -}}
{{- $most := $scaling.maxReplicas | default 10 | int -}}
{{- if gt $least $most -}}
{{- fail (printf "router.autoscaling.minReplicas is %d, which is above maxReplicas, %d" $least $most) -}}
{{- end -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: router
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: router}
  minReplicas: {{ $least }}
  maxReplicas: {{ $most }}
  metrics:
    # An amount, since a router requests far less than it can use.
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: {{ $scaling.targetCPU | default "500m" | quote }}}
  {{- with $scaling.behavior }}
  behavior:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
