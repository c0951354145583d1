# The default values of release 0.1.0, which an upgrade with --reuse-values takes in place of today's.
image:
  registry: localhost
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []
namespaces: [default]
domain: ""
sharedHost: true
publicURL: ""
clusterCIDRs: []
hideMetricsFromTenants: true
logLevel: info
defaultPlan:
  name: default
  spec: {}
runtimes:
  node:
    image: ghcr.io/fission/node-env
    builder: ghcr.io/fission/node-builder
  python:
    image: ghcr.io/fission/python-env
    builder: ghcr.io/fission/python-builder
  binary:
    image: ghcr.io/fission/binary-env
    builder: ghcr.io/fission/binary-builder
gateway:
  apiProxy: true
  url: ""
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""
  tenantAnnotations:
    - nginx.ingress.kubernetes.io/ssl-redirect
    - nginx.ingress.kubernetes.io/force-ssl-redirect
    - nginx.ingress.kubernetes.io/proxy-body-size
    - nginx.ingress.kubernetes.io/proxy-read-timeout
    - nginx.ingress.kubernetes.io/proxy-send-timeout
httpRoute:
  enabled: false
  parentRefs: []
  annotations: {}
monitoring:
  serviceMonitor: false
  alerts: false
  labels: {}
  dashboard: false
  dashboardLabels: {grafana_dashboard: "1"}
executor:
  replicas: 2
  spareBudget: 100
  spareIdle: 10m
  maxStarting: 8
  buildTimeout: 15m
  maxBuilds: 20
  resources:
    requests: {cpu: 100m, memory: 128Mi}
  extraArgs: []
  env: []
router:
  replicas: 2
  drainDelaySeconds: 5
  drainTimeoutSeconds: 90
  trustedProxies: []
  login:
    secret: ""
    path: /auth/login
    issuer: fission
    expirySeconds: 120
  tracing:
    endpoint: ""
    sampleRatio: 0.1
  service:
    type: ClusterIP
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 64Mi}
  extraArgs: []
  env: []
storage:
  type: volume
  volume:
    size: 10Gi
    storageClass: ""
    existingClaim: ""
  s3:
    url: ""
    credentialsSecret: ""
  maxArchiveBytes: 1073741824
  pruneGrace: 1h
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  extraArgs: []
  env: []
pod:
  labels: {}
  annotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
