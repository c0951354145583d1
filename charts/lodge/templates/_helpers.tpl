{{- define "lodge.tag" -}}
{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- /* Takes a component's name. Selectors cannot change after a release. */}}
{{- define "lodge.selector" -}}
app.kubernetes.io/name: lodge
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "lodge.labels" -}}
{{ include "lodge.selector" . }}
app.kubernetes.io/part-of: lodge
svc: {{ . }}
{{- end }}

{{- /* Takes (list $ component labels). A pod template up to its containers. */}}
{{- define "lodge.pod" -}}
{{- $root := index . 0 }}
{{- $component := index . 1 }}
{{- $pod := set (deepCopy $root.Values.pod) "securityContext" (include "lodge.securityContext" $root | fromYaml) }}
{{- /* Its emptyDir would keep the cluster autoscaler from removing its node. */}}
{{- $own := eq $component "console" | ternary (dict "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" "uploads") dict -}}
metadata:
  labels:
    {{- merge (include "lodge.labels" $component | fromYaml) (index . 2) $pod.labels | toYaml | nindent 4 }}
  {{- with merge $own ($pod.annotations | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ eq $component "console" | ternary "lodge" "fission" }}-{{ $component }}
  enableServiceLinks: false
  {{- range $field := list "securityContext" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
  {{- with get $pod $field }}
  {{- dict $field . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with $root.Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "lodge.selector" $component | nindent 10 }}
    {{- with and (eq $component "router") $root.Values.router.zoneSpread }}
    - topologyKey: topology.kubernetes.io/zone
      maxSkew: 1
      whenUnsatisfiable: {{ . }}
      nodeTaintsPolicy: Honor
      {{- /* Or the pods that a rollout is about to stop would count. */}}
      matchLabelKeys: [pod-template-hash]
      labelSelector:
        matchLabels:
          {{- include "lodge.selector" $component | nindent 10 }}
    {{- end }}
{{- end }}

{{- /* Takes (list $ command). What every server's container has, ending in the list of its arguments. */}}
{{- define "lodge.container" -}}
{{- $root := index . 0 }}
{{- $command := index . 1 }}
{{- $own := get $root.Values $command | default dict -}}
image: {{ printf "%s/lodge:%s" $root.Values.image.registry (include "lodge.tag" $root) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml ($own.resources | default dict) | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 1
  timeoutSeconds: 2
  failureThreshold: 5
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
env:
  - name: POD_IP
    valueFrom:
      fieldRef: {fieldPath: status.podIP}
  - name: FISSION_RESOURCE_NAMESPACES
    value: {{ join "," $root.Values.namespaces | quote }}
  {{- if eq $command "router" }}
  {{- include "lodge.routerEnv" $own }}
  {{- end }}
  {{- if eq $command "storage" }}
  {{- include "lodge.storageEnv" $own }}
  {{- end }}
  {{- with and (eq $command "console") ($own.oidc).existingSecret }}
  - name: LODGE_OIDC_CLIENT_SECRET
    valueFrom:
      secretKeyRef: {name: {{ quote . }}, key: clientSecret}
  {{- end }}
  {{- with $own.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
args:
  - {{ $command }}
  - --namespace={{ $root.Release.Namespace }}
  - --default-plan={{ $root.Values.defaultPlan.name }}
  - --log-level={{ $root.Values.logLevel }}
  {{- with $root.Values.domain }}
  - --domain={{ . }}
  {{- end }}
{{- end }}

{{- define "lodge.routerEnv" -}}
{{- if .login.secret }}
  {{- range $variable, $key := dict "AUTH_USERNAME" "username" "AUTH_PASSWORD" "password" "JWT_SIGNING_KEY" "jwtSigningKey" }}
  - name: {{ $variable }}
    valueFrom:
      secretKeyRef: {name: {{ quote $.login.secret }}, key: {{ $key }}}
  {{- end }}
  - {name: AUTH_URI_PATH, value: {{ quote .login.path }}}
  - {name: JWT_ISSUER, value: {{ quote .login.issuer }}}
  - {name: JWT_EXPIRY_SECONDS, value: {{ int .login.expirySeconds | quote }}}
{{- end }}
{{- if .tracing.endpoint }}
  - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote .tracing.endpoint }}}
  - {name: OTEL_TRACES_SAMPLER, value: parentbased_traceidratio}
  - {name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote .tracing.sampleRatio }}}
{{- end }}
{{- end }}

{{- define "lodge.storageEnv" -}}
{{- with .logsEndpoint }}
  - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
{{- end }}
{{- with dig "database" "secret" "" . }}
  - name: LODGE_DATABASE_URL
    valueFrom:
      secretKeyRef: {name: {{ quote . }}, key: {{ $.database.key | default "url" | quote }}}
{{- end }}
{{- end }}

{{- /* Empty unless there is a database that outlives storage's pod. One in an emptyDir would lose calls that it had accepted. */}}
{{- define "lodge.hasDatabase" -}}
{{- if or (eq .Values.storage.type "volume") (dig "database" "secret" "" .Values.storage) }}true{{ end }}
{{- end }}

{{- /* Empty if the console is off. An upgrade with --reuse-values may have none of its values, so each use of one has a default. */}}
{{- define "lodge.hasConsole" -}}
{{- if ne (toString (.Values.console).enabled) "false" }}true{{ end }}
{{- end }}

{{- /* Browsers take every name below localhost for this machine, so the default suits a port-forward. */}}
{{- define "lodge.consoleURL" -}}
{{ (.Values.console).url | default "http://console.lodge.localhost:8892" | trimSuffix "/" }}
{{- end }}

{{- /* Takes a URL. Its host, as routers spell it. */}}
{{- define "lodge.hostOf" -}}
{{ (urlParse .).hostname | lower | trimSuffix "." }}
{{- end }}

{{- /* A new pod is ready before an old one stops. */}}
{{- define "lodge.rollingUpdate" -}}
type: RollingUpdate
rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
{{- end }}

{{- /* Takes (list $ component). */}}
{{- define "lodge.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace }}
  labels:
    {{- include "lodge.labels" (index . 1) | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "lodge.selector" (index . 1) | nindent 6 }}
{{- end }}

{{- /* An upgrade that forgets its values would move every app to Fission's images, which cannot run it. */}}
{{- define "lodge.keepRuntimes" -}}
{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace "executor" }}
{{- range $container := dig "spec" "template" "spec" "containers" list $live }}
{{- range $arg := $container.args }}
{{- $language := trimPrefix "--native-runtime=" $arg }}
{{- if and (ne $language $arg) (not (hasKey (get $.Values.runtimes $language | default dict) "native")) }}
{{- fail (printf "this install has Lodge's own %s runtime, and the new values do not: upgrade with --reset-then-reuse-values, or set runtimes.%s.native to false to give it up" $language $language) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- /* The namespace of shared spares, as in api/lodge/v1. */ -}}
{{- define "lodge.sharedNamespace" -}}
{{ .Release.Namespace }}-spares
{{- end -}}

{{/* A size such as 2Gi, or a number, which Helm would print with an exponent. */}}
{{- define "lodge.bytes" -}}
{{- if kindIs "string" . }}{{ . }}{{ else }}{{ int64 . }}{{ end }}
{{- end }}
