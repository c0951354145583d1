{{- if .Values.ingress.enabled -}}
{{- $domain := required "ingress.enabled needs a domain" .Values.domain -}}
{{- $hosts := list $domain (print "*." $domain) -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: router
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: {{ toJson $hosts }}
      secretName: {{ quote . }}
  {{- end }}
  rules:
    {{- range $hosts }}
    - host: {{ quote . }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: router
                port: {name: http}
    {{- end }}
{{- end }}
