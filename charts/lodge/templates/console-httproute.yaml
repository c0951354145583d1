{{- if and (include "lodge.hasConsole" .) ((.Values.console).httpRoute).enabled -}}
{{- $route := .Values.console.httpRoute -}}
{{- $host := required "console.httpRoute.enabled needs console.url" .Values.console.url | include "lodge.hostOf" -}}
{{- if not $route.parentRefs }}{{ fail "console.httpRoute.enabled needs console.httpRoute.parentRefs" }}{{ end -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: console
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "console" | nindent 4 }}
  {{- with $route.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml $route.parentRefs | nindent 4 }}
  hostnames: [{{ quote $host }}]
  rules:
    - backendRefs:
        - {name: console, port: 80}
{{- end }}
