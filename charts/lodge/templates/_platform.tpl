{{- /* An upgrade that reuses its values may have none of those that this file reads. */}}

{{- /* The executor's flags for the pods that it makes. */}}
{{- define "lodge.platformArgs" -}}
{{- $proxy := .Values.downloadProxy | default dict -}}
{{- if .Values.openshift }}
- --openshift
{{- end }}
{{- with .Values.image.tenantPullSecrets }}
- --tenant-pull-secrets={{ join "," . }}
{{- end }}
{{- with $proxy.url }}
{{- if contains "@" . }}{{ fail "downloadProxy.url has a login, which every tenant could read in its pods" }}{{ end }}
- {{ print "--download-proxy=" . | quote }}
{{- end }}
{{- with $proxy.noProxy }}
{{- if not $proxy.url }}{{ fail "downloadProxy.noProxy needs downloadProxy.url" }}{{ end }}
- {{ print "--download-no-proxy=" (join "," .) | quote }}
{{- end }}
{{- end }}

{{- /* That of Lodge's own pods. OpenShift refuses the default ids, and an id that the operator chose stays. */}}
{{- define "lodge.securityContext" -}}
{{- $context := .Values.pod.securityContext | default dict -}}
{{- range $id := list "runAsUser" "runAsGroup" "fsGroup" -}}
{{- if and $.Values.openshift (eq (int (get $context $id)) 65532) }}{{ $context = omit $context $id }}{{ end -}}
{{- end -}}
{{ toYaml $context }}
{{- end }}

{{- /* Takes a component's values. The end of its ServiceAccount's metadata. */}}
{{- define "lodge.accountAnnotations" -}}
{{- with dig "serviceAccount" "annotations" dict (. | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- end }}

{{- /* The fewest routers that there are to be. */}}
{{- define "lodge.leastRouters" -}}
{{- $scaling := .Values.router.autoscaling | default dict -}}
{{- if $scaling.enabled }}{{ $scaling.minReplicas | default 2 }}{{ else }}{{ .Values.router.replicas }}{{ end }}
{{- end }}
