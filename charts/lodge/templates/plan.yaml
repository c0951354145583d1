{{- if and .Values.requireDomain (not .Values.domain) }}
{{- fail "these values serve each tenant on <tenant>.<domain> alone, so they need a domain: add --set domain=fn.example.com, with a name whose wildcard DNS record leads to the router" }}
{{- end }}
{{- $plans := dict }}
{{- range $name, $spec := .Values.plans }}
{{- if not (kindIs "invalid" $spec) }}
{{- $_ := set $plans $name $spec }}
{{- end }}
{{- end }}
{{- with .Values.defaultPlan.spec }}
{{- if hasKey $plans $.Values.defaultPlan.name }}
{{- fail (printf "the plan %s is in both defaultPlan.spec and plans: keep one of the two" $.Values.defaultPlan.name) }}
{{- end }}
{{- $_ := set $plans $.Values.defaultPlan.name . }}
{{- end }}
{{- range $name, $spec := $plans }}
---
apiVersion: lodge.dev/v1
kind: TenantPlan
metadata:
  name: {{ quote $name }}
  labels:
    app.kubernetes.io/part-of: lodge
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
