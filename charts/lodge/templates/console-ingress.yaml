{{- if and (include "lodge.hasConsole" .) ((.Values.console).ingress).enabled -}}
{{- $ingress := .Values.console.ingress -}}
{{- $host := required "console.ingress.enabled needs console.url" .Values.console.url | include "lodge.hostOf" -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: console
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "console" | nindent 4 }}
  {{- with $ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className | default .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: console
                port: {name: http}
{{- end }}
