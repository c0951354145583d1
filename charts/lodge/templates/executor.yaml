{{- include "lodge.keepRuntimes" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: executor
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "executor" | nindent 4 }}
spec:
  replicas: {{ .Values.executor.replicas }}
  strategy:
    {{- include "lodge.rollingUpdate" . | nindent 4 }}
  selector:
    matchLabels:
      {{- include "lodge.selector" "executor" | nindent 6 }}
  template:
    {{- include "lodge.pod" (list . "executor" dict) | nindent 4 }}
      containers:
        - name: executor
          {{- include "lodge.container" (list . "executor") | nindent 10 }}
            - --advertise-host=$(POD_IP)
            - --fetcher-image={{ .Values.image.registry }}/lodge-fetcher:{{ include "lodge.tag" . }}
            - --connector-image={{ .Values.image.registry }}/lodge:{{ include "lodge.tag" . }}
            {{- with (.Values.kafka).brokers }}
            - --kafka-brokers={{ . }}
            {{- end }}
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            - --shared-host={{ .Values.sharedHost }}
            {{- if include "lodge.hasConsole" . }}
            - --console
            - --console-host={{ include "lodge.hostOf" (include "lodge.consoleURL" .) }}
            {{- end }}
            - --spare-budget={{ int .Values.executor.spareBudget }}
            - --spare-idle={{ .Values.executor.spareIdle }}
            {{- with .Values.executor.sharedSpares }}
            - --shared-spares={{ int . }}
            {{- end }}
            {{- if hasKey .Values.executor "sharedSpareBudget" }}
            - --shared-spare-budget={{ int .Values.executor.sharedSpareBudget }}
            {{- end }}
            - --max-starting={{ int .Values.executor.maxStarting }}
            {{- with .Values.executor.clusterStarts }}
            - --cluster-starts={{ int . }}
            {{- end }}
            - --build-timeout={{ .Values.executor.buildTimeout }}
            - --max-builds={{ int .Values.executor.maxBuilds }}
            - --storage-url=http://storagesvc.{{ .Release.Namespace }}
            - --storage-mesh=storagesvc.{{ .Release.Namespace }}:8891
            {{- with .Values.publicURL }}
            - --public-url={{ . }}
            {{- end }}
            {{- with .Values.gateway.url }}
            - --gateway-url={{ . }}
            {{- end }}
            {{- with .Values.clusterCIDRs }}
            - --cluster-cidrs={{ join "," . }}
            {{- end }}
            {{- with .Values.ingress.className }}
            - --ingress-class={{ . }}
            {{- end }}
            {{- with .Values.ingress.tenantAnnotations }}
            - --ingress-annotations={{ join "," . }}
            {{- end }}
            {{- include "lodge.domainArgs" . | nindent 12 }}
            {{- with include "lodge.platformArgs" . | trim }}
            {{- . | nindent 12 }}
            {{- end }}
            {{- range $language, $runtime := .Values.runtimes }}
            - --runtime={{ $language }}={{ $runtime.image }}{{ with $runtime.builder }},{{ . }}{{ end }}
            {{- if $runtime.native }}
            - --native-runtime={{ $language }}
            {{- end }}
            {{- end }}
            {{- range .Values.executor.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: announce, containerPort: 8888}
            - {name: mesh, containerPort: 8891}
---
apiVersion: v1
kind: Service
metadata:
  name: executor
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "executor" | nindent 4 }}
spec:
  selector:
    {{- include "lodge.selector" "executor" | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
---
{{ include "lodge.disruptionBudget" (list . "executor") }}
