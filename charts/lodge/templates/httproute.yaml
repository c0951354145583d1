{{- if .Values.httpRoute.enabled -}}
{{- $domain := required "httpRoute.enabled needs a domain" .Values.domain -}}
{{- if not .Values.httpRoute.parentRefs }}{{ fail "httpRoute.enabled needs httpRoute.parentRefs" }}{{ end -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: router
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
  {{- with .Values.httpRoute.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: {{ list $domain (print "*." $domain) | toJson }}
  rules:
    - backendRefs:
        - {name: router, port: 80}
{{- end }}
