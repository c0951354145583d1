{{- /* The executor's flags for custom domains. An upgrade that reuses its values has none of these. */}}
{{- define "lodge.domainArgs" -}}
{{- $domains := .Values.customDomains | default dict -}}
{{- $target := $domains.target -}}
- --domain-expose={{ $domains.expose }}
{{- if eq ($domains.expose | default "") "HTTPRoute" }}
{{- $parents := $domains.parentRefs | default .Values.httpRoute.parentRefs }}
{{- if not $parents }}{{ fail "customDomains.expose: HTTPRoute needs customDomains.parentRefs" }}{{ end }}
{{- $target = required "customDomains.expose: HTTPRoute needs customDomains.target, or a domain" ($target | default .Values.domain) }}
- {{ print "--domain-parent-refs=" (toJson $parents) | quote }}
{{- else if $domains.expose }}
{{- with $domains.className | default .Values.ingress.className }}
- --domain-ingress-class={{ . }}
{{- end }}
{{- end }}
{{- range $key, $value := $domains.annotations }}
- {{ printf "--domain-annotation=%s=%s" $key $value | quote }}
{{- end }}
{{- if not (dig "tls" true $domains) }}
- --domain-tls=false
{{- end }}
{{- with $target }}
- {{ print "--domain-target=" . | quote }}
{{- end }}
{{- with $domains.resolver }}
- {{ print "--domain-resolver=" . | quote }}
{{- end }}
{{- end }}
