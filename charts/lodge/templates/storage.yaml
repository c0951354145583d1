{{- $storage := .Values.storage -}}
{{- $s3 := eq $storage.type "s3" -}}
{{- /* An upgrade with --reuse-values may have neither storage.replicas nor storage.database. */ -}}
{{- $replicas := $storage.replicas | default 1 | int -}}
{{- $postgres := dig "database" "secret" "" $storage -}}
{{- if and (gt $replicas 1) (not (and $s3 $postgres)) -}}
{{- fail "storage.replicas above 1 needs storage.type=s3 and PostgreSQL (storage.database.secret), since a volume and SQLite have one writer" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storagesvc
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "storagesvc" | nindent 4 }}
spec:
  replicas: {{ $replicas }}
  strategy:
    {{- if $s3 }}
    {{- include "lodge.rollingUpdate" . | nindent 4 }}
    {{- else }}
    # The volume has one writer.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "lodge.selector" "storagesvc" | nindent 6 }}
  template:
    {{- include "lodge.pod" (list . "storagesvc" (dict "application" "fission-storage")) | nindent 4 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: storagesvc
          {{- include "lodge.container" (list . "storage") | nindent 10 }}
            - --url=http://storagesvc.{{ .Release.Namespace }}
            {{- if $s3 }}
            - {{ required "storage.type is s3, so storage.s3.url must name the bucket" $storage.s3.url | print "--bucket=" | quote }}
            {{- else }}
            - --bucket=file:///archives
            {{- end }}
            {{- if not (include "lodge.hasDatabase" .) }}
            - --database=off
            {{- end }}
            - --router-mesh=router-mesh.{{ .Release.Namespace }}:8891
            - --max-archive-bytes={{ include "lodge.bytes" $storage.maxArchiveBytes }}
            {{- with $storage.logBytes }}
            - --log-bytes={{ include "lodge.bytes" . }}
            {{- end }}
            {{- if eq $storage.type "emptyDir" }}
            - --volume-bytes={{ $storage.volume.size }}
            {{- end }}
            - --prune-grace={{ $storage.pruneGrace }}
            {{- if eq (toString .Values.trustLoopback) "false" }}
            - --trust-loopback=false
            {{- end }}
            {{- range $storage.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: archives, containerPort: 8000}
            - {name: mesh, containerPort: 8891}
      {{- if $s3 }}
          # Another pod takes over, once the Service has forgotten this one.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
      {{- end }}
      {{- if not $s3 }}
          volumeMounts:
            - {name: archives, mountPath: /archives}
      volumes:
        - name: archives
          {{- if eq $storage.type "volume" }}
          persistentVolumeClaim:
            claimName: {{ $storage.volume.existingClaim | default "lodge-archives" }}
          {{- else }}
          emptyDir:
            sizeLimit: {{ $storage.volume.size }}
          {{- end }}
      {{- else if $storage.s3.credentialsSecret }}
          envFrom:
            - secretRef:
                name: {{ $storage.s3.credentialsSecret }}
      {{- end }}
---
# Fission's CLI forwards to the last port of the Service with this application label.
apiVersion: v1
kind: Service
metadata:
  name: storagesvc
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "storagesvc" | nindent 4 }}
    application: fission-storage
spec:
  selector:
    {{- include "lodge.selector" "storagesvc" | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
    - {name: mesh, port: 8891}
    - {name: http, port: 80, targetPort: 8000}
{{- if gt $replicas 1 }}
---
{{ include "lodge.disruptionBudget" (list . "storagesvc") }}
{{- end }}
{{- if and (eq $storage.type "volume") (not $storage.volume.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lodge-archives
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "lodge.labels" "storagesvc" | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $storage.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $storage.volume.size }}
{{- end }}
