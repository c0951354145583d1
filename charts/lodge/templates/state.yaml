{{- /* The executor fills these. They list no data here, so an upgrade leaves them as they are. */ -}}
{{- range list "lodge-mesh-key" "lodge-signing-key" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
  annotations:
    # Function pods outlive an uninstall, and obey only these keys.
    helm.sh/resource-policy: keep
type: Opaque
---
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: lodge-routers
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lodge-timers
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
---
# Only its age counts: a MessageQueueTrigger that is older waits for its owner's consent.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lodge-queues
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: lodge
