{{- $service := .Values.router.service -}}
{{- $outside := list "NodePort" "LoadBalancer" -}}
{{- $balanced := list "LoadBalancer" -}}
{{- range $option, $types := dict "nodePort" $outside "externalTrafficPolicy" $outside "loadBalancerClass" $balanced "loadBalancerIP" $balanced "loadBalancerSourceRanges" $balanced -}}
{{- if and (get $service $option) (not (has $service.type $types)) -}}
{{- fail (printf "router.service.%s needs router.service.type %s" $option (join " or " $types)) -}}
{{- end -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: router
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
spec:
  {{- if not (.Values.router.autoscaling).enabled }}
  replicas: {{ .Values.router.replicas }}
  {{- end }}
  strategy:
    {{- include "lodge.rollingUpdate" . | nindent 4 }}
  selector:
    matchLabels:
      {{- include "lodge.selector" "router" | nindent 6 }}
  template:
    {{- include "lodge.pod" (list . "router" (dict "application" "fission-router")) | nindent 4 }}
      {{- /* After draining, a router returns its leases and stores its usage counts. */}}
      terminationGracePeriodSeconds: {{ add .Values.router.drainDelaySeconds .Values.router.drainTimeoutSeconds 25 }}
      containers:
        - name: router
          {{- include "lodge.container" (list . "router") | nindent 10 }}
            - --advertise-host=$(POD_IP)
            - --shared-host={{ .Values.sharedHost }}
            {{- if include "lodge.hasConsole" . }}
            - --console-host={{ include "lodge.hostOf" (include "lodge.consoleURL" .) }}
            {{- end }}
            - --drain-delay={{ int .Values.router.drainDelaySeconds }}s
            - --drain-timeout={{ int .Values.router.drainTimeoutSeconds }}s
            {{- with .Values.router.idleTimeout }}
            - --idle-timeout={{ . }}
            {{- end }}
            {{- if eq (toString .Values.router.fastPath) "false" }}
            - --fast-path=false
            {{- end }}
            - --storage-mesh=storagesvc.{{ .Release.Namespace }}:8891
            {{- with .Values.router.trustedProxies }}
            - --trusted-proxies={{ join "," . }}
            {{- end }}
            {{- if eq (toString .Values.trustLoopback) "false" }}
            - --trust-loopback=false
            {{- end }}
            {{- range .Values.router.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: public, containerPort: 8888}
            - {name: internal, containerPort: 8889}
            - {name: gateway, containerPort: 8890}
            - {name: mesh, containerPort: 8891}
---
apiVersion: v1
kind: Service
metadata:
  name: router
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
    {{- range $key, $value := $service.labels }}
    {{- /* Fission's CLI finds its Service by the label application. */}}
    {{- if or (eq $key "application") (hasKey (include "lodge.labels" "router" | fromYaml) $key) }}
    {{- fail (printf "router.service.labels cannot set %s, which is Lodge's own" $key) }}
    {{- end }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- range $option := list "ipFamilyPolicy" "externalTrafficPolicy" "loadBalancerClass" "loadBalancerIP" "loadBalancerSourceRanges" }}
  {{- with get $service $option }}
  {{ $option }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  selector:
    {{- include "lodge.selector" "router" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: 8888{{ with $service.nodePort }}, nodePort: {{ int . }}{{ end }}}
---
# Fission's CLI forwards to the last port of the Service with this application label.
apiVersion: v1
kind: Service
metadata:
  name: router-internal
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
    application: fission-router
spec:
  selector:
    {{- include "lodge.selector" "router" | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
    - {name: http, port: 8889, targetPort: 8889}
---
apiVersion: v1
kind: Service
metadata:
  name: router-gateway
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
spec:
  selector:
    {{- include "lodge.selector" "router" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: 8890}
---
# Storage delivers queued calls here.
apiVersion: v1
kind: Service
metadata:
  name: router-mesh
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "router" | nindent 4 }}
spec:
  selector:
    {{- include "lodge.selector" "router" | nindent 4 }}
  ports:
    - {name: mesh, port: 8891}
---
{{ include "lodge.disruptionBudget" (list . "router") }}
