{{- if include "lodge.hasConsole" . -}}
{{- $console := .Values.console | default dict -}}
{{- $url := include "lodge.consoleURL" . -}}
{{- $host := include "lodge.hostOf" $url -}}
{{- $domain := .Values.domain | default "" -}}
{{- /* As in internal/console. No tenant's name has a dot, and only localhost has no wildcard that leads to the routers. */ -}}
{{- $aside := and (eq $domain "localhost") (contains "." (trimSuffix ".localhost" $host)) -}}
{{- if and $domain (or (eq $host $domain) (hasSuffix (print "." $domain) $host)) (not $aside) -}}
{{- fail (printf "console.url has the host %s, but functions are served on %s and every name below it, and browsers would send them the console's cookies: give the console another domain" $host $domain) -}}
{{- end -}}
{{- range $value, $other := dict "publicURL" .Values.publicURL "gateway.url" (.Values.gateway).url -}}
{{- if and $other (eq $host (include "lodge.hostOf" $other)) -}}
{{- fail (printf "console.url and %s have the same host, %s, and browsers would send functions the console's cookies, on any port: give the console another" $value $host) -}}
{{- end -}}
{{- end -}}
{{- $oidc := $console.oidc | default dict -}}
{{- if and (compact (values $oidc)) (not (and $oidc.issuer $oidc.clientID)) -}}
{{- fail "console.oidc needs both issuer and clientID" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "console" | nindent 4 }}
spec:
  replicas: {{ $console.replicas | default 1 }}
  strategy:
    {{- include "lodge.rollingUpdate" . | nindent 4 }}
  selector:
    matchLabels:
      {{- include "lodge.selector" "console" | nindent 6 }}
  template:
    {{- include "lodge.pod" (list . "console" (dict "application" "lodge-console")) | nindent 4 }}
      {{- /* The Service has 5 s to forget the pod, and deploys then have 50 s to finish. */}}
      terminationGracePeriodSeconds: 65
      containers:
        - name: console
          {{- include "lodge.container" (list . "console") | nindent 10 }}
            - --url={{ $url }}
            {{- with .Values.publicURL }}
            - --public-url={{ . }}
            {{- end }}
            {{- if $console.createTenants }}
            - --create-tenants
            {{- end }}
            {{- range $flag, $value := dict "issuer" $oidc.issuer "client-id" $oidc.clientID "groups-claim" $oidc.groupsClaim "group-pattern" $oidc.groupPattern }}
            {{- with $value }}
            - {{ printf "--oidc-%s=%s" $flag . | quote }}
            {{- end }}
            {{- end }}
            {{- range $flag, $values := dict "scope" $oidc.scopes "group" $oidc.groups "operator-group" $oidc.operatorGroups }}
            {{- range $values }}
            - {{ printf "--oidc-%s=%s" $flag . | quote }}
            {{- end }}
            {{- end }}
            - --routers={{ include "lodge.leastRouters" . }}
            {{- range $language, $runtime := .Values.runtimes }}
            - --runtime={{ $language }}={{ $runtime.image }}{{ with $runtime.builder }},{{ . }}{{ end }}
            {{- end }}
            {{- range $console.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: http, containerPort: 8892}
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: uploads, mountPath: /tmp}
            - {name: storage-token, mountPath: /var/run/secrets/lodge, readOnly: true}
      volumes:
        - name: uploads
          emptyDir:
            sizeLimit: {{ $console.uploadSpace | default "4Gi" }}
        # The API server takes no token of this audience, so storage cannot act as the console.
        - name: storage-token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: lodge, expirationSeconds: 3600}
---
apiVersion: v1
kind: Service
metadata:
  name: console
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "console" | nindent 4 }}
spec:
  selector:
    {{- include "lodge.selector" "console" | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
    - {name: http, port: 80, targetPort: 8892}
{{- if gt (int $console.replicas) 1 }}
---
{{ include "lodge.disruptionBudget" (list . "console") }}
{{- end }}
{{- end }}
