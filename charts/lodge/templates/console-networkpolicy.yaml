{{- $ports := dig "egressPorts" (list 443 6443 8443) (.Values.console | default dict) -}}
{{- if and (include "lodge.hasConsole" .) $ports -}}
{{- /* A policy sees the port that the API server listens on, not its Service's. */ -}}
{{- range (lookup "discovery.k8s.io/v1" "EndpointSlice" "default" "kubernetes").ports -}}
{{- $ports = append $ports .port -}}
{{- end -}}
{{- with ((.Values.console).oidc).issuer -}}
{{- $ports = append $ports (regexFind ":[0-9]+$" (urlParse .).host | trimPrefix ":" | default 443) -}}
{{- end -}}
# The console takes strangers' requests, and has no business with function pods or the mesh.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lodge-console
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  podSelector:
    matchLabels:
      {{- include "lodge.selector" "console" | nindent 6 }}
  policyTypes: [Egress]
  egress:
    # Storage and the gateway.
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: lodge
      ports:
        {{- range list 8000 8890 }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
    # DNS, which some clusters serve on 5353, the API server, and the OIDC provider.
    - ports:
        {{- range list 53 5353 }}
        - {protocol: UDP, port: {{ . }}}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
        {{- range toStrings $ports | uniq }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
{{- end }}
