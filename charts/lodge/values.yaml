# The images <registry>/lodge and <registry>/lodge-fetcher, as `make images` builds them.
image:
  registry: localhost
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in Lodge's namespace, for its own pods.
  pullSecrets: []
  # Names of Secrets that you put into every tenant's namespace and that of shared spares, for the fetcher, the connector
  # and the runtimes. Every tenant can read them, so they must allow nothing but pulling those images.
  tenantPullSecrets: []

# Leave the choice of pods' users to OpenShift, and let functions reach its DNS.
openshift: false

# An HTTP proxy for archives' URLs and for builds. Tenants see it, so it can have no login.
downloadProxy:
  # Such as http://proxy.example.com:3128
  url: ""
  # Hosts, domains and ranges that are reached without it. Lodge's storage and the API server need not be listed.
  noProxy: []

# Namespaces that are tenants without the label fission.io/managed=true.
namespaces: [default]

# Each tenant is served on <tenant>.<domain>.
domain: ""
# Refuse to install without a domain.
requireDomain: false
# Also serve every tenant's routes on any other host, as Fission does.
sharedHost: true
# The router's address as callers see it, such as https://fn.example.com. URLs in status are made from it.
publicURL: ""
# The cluster's pod, Service and node ranges, which a plan with `egress: External` closes.
clusterCIDRs: []
# A NetworkPolicy opens Lodge's metrics port only to pods of namespaces that are not tenants.
hideMetricsFromTenants: true
# The router and storage take calls from 127.0.0.1 for the operator's port-forwards.
# Turn it off if a sidecar proxy makes every call come from there.
trustLoopback: true
# debug, info, warn or error.
logLevel: info

# The TenantPlan of tenants that name none. It is created only when spec is not
# empty; without it, the built-in limits apply.
defaultPlan:
  name: default
  spec: {}
# Further TenantPlans, as a spec for each name. defaultPlan.name may name one of them.
plans: {}

# The images that `lodge deploy` chooses for each language. These are Fission's, which run handlers only.
# `make images` writes runtimes.yaml, a values file that selects Lodge's own and marks them `native: true`.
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

# The brokers of Kafka triggers with `mqtkind: fission`, as HOST:PORT,HOST:PORT. Every tenant whose plan's egress
# reaches them can read and write each topic there that needs no credentials.
kafka:
  brokers: ""

# The gateway serves `lodge invoke` and uploads to users who have rights in their namespace only.
gateway:
  # Let every authenticated user reach it through the API server's service proxy.
  apiProxy: true
  # Its address, if you expose the Service router-gateway yourself.
  url: ""

# Expose the router as <domain> and *.<domain> through an Ingress,
ingress:
  enabled: false
  className: ""
  annotations: {}
  # A Secret with a certificate for those hosts.
  tlsSecret: ""
  # What an HTTPTrigger with createingress may set. Its Ingress gets className too, even when enabled is false.
  tenantAnnotations:
    - nginx.ingress.kubernetes.io/ssl-redirect
    - nginx.ingress.kubernetes.io/force-ssl-redirect
    - nginx.ingress.kubernetes.io/proxy-body-size
    - nginx.ingress.kubernetes.io/proxy-read-timeout
    - nginx.ingress.kubernetes.io/proxy-send-timeout
# or through a Gateway API HTTPRoute.
httpRoute:
  enabled: false
  parentRefs: []
  annotations: {}

# The hosts that tenants claim, and those that you grant in lodge.dev/hosts.
customDomains:
  # Ingress or HTTPRoute gives each host one. When it is empty, you lead their traffic to the router yourself.
  expose: ""
  # These default to ingress.className and httpRoute.parentRefs.
  className: ""
  parentRefs: []
  # Such as cert-manager.io/cluster-issuer: letsencrypt
  annotations: {}
  # Whether each host needs a certificate of cert-manager's to be ready.
  tls: true
  # The name, or the addresses separated by commas, that customers point their hosts at.
  # It defaults to the address of the host's Ingress, and for an HTTPRoute to the domain.
  target: ""
  # The DNS server that checks their records, as ADDRESS:PORT. It defaults to the cluster's.
  resolver: ""

monitoring:
  # Have the Prometheus Operator scrape Lodge.
  serviceMonitor: false
  # Give it Lodge's alert rules, as a PrometheusRule.
  alerts: false
  # Labels by which your Prometheus selects those two.
  labels: {}
  # Put the Grafana dashboard in a ConfigMap,
  dashboard: false
  # with the labels that Grafana's sidecar looks for.
  dashboardLabels: {grafana_dashboard: "1"}

executor:
  replicas: 2
  # The most spare pods in the whole cluster.
  spareBudget: 100
  # How long an Environment keeps its spares without a call.
  spareIdle: 10m
  # For plans with sharedSpares: how many spares a quiet pool has, and the most in all pools together.
  # With a budget of 0, their namespace is not created.
  sharedSpares: 4
  sharedSpareBudget: 60
  # The most pool pods that one tenant has starting at once.
  maxStarting: 8
  # The most pods that all tenants together have starting at once. 0 follows what the cluster can take.
  clusterStarts: 0
  # How long a build may take.
  buildTimeout: 15m
  # The most builds at once in the whole cluster.
  maxBuilds: 20
  # A FlowSchema keeps the renewal of the leader's Lease from waiting behind its other requests.
  flowSchema: true
  serviceAccount:
    # For the executor's ServiceAccount.
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
  extraArgs: []
  env: []

router:
  replicas: 2
  # A HorizontalPodAutoscaler, which takes the place of replicas. It needs the metrics server.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    # The CPU that each router is to use on average.
    targetCPU: 500m
    # The autoscaler's spec.behavior.
    behavior: {}
  # Spread routers over zones: ScheduleAnyway, or DoNotSchedule to insist. Every node must have a zone's label.
  zoneSpread: ""
  # How long a caller's connection stays open between calls. Keep it above your load balancer's idle timeout.
  idleTimeout: 2m
  # On shutdown, a router goes on accepting calls while load balancers forget it,
  drainDelaySeconds: 5
  # then gives the calls that it has this long to finish.
  drainTimeoutSeconds: 90
  # Whether plain HTTP/1.1 takes the router's fast path. Without it, Go's standard server takes every request.
  fastPath: true
  # CIDRs whose Forwarded and X-Forwarded-* headers are believed.
  trustedProxies: []
  login:
    # A Secret with the keys username, password and jwtSigningKey. Naming one makes every route need a token.
    secret: ""
    path: /auth/login
    issuer: fission
    expirySeconds: 120
  tracing:
    # An OTLP/gRPC collector, such as http://collector.monitoring:4317. Tracing is off without one.
    endpoint: ""
    sampleRatio: 0.1
  service:
    type: ClusterIP
    annotations: {}
    labels: {}
    # SingleStack, PreferDualStack or RequireDualStack.
    ipFamilyPolicy: ""
    # For NodePort and LoadBalancer. With 0, Kubernetes chooses the port.
    nodePort: 0
    # For NodePort and LoadBalancer. Local keeps callers' addresses.
    externalTrafficPolicy: ""
    # These three are for LoadBalancer.
    loadBalancerClass: ""
    loadBalancerIP: ""
    loadBalancerSourceRanges: []
  serviceAccount:
    # For the routers' ServiceAccount.
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 64Mi}
  extraArgs: []
  env: []

storage:
  # volume, emptyDir (archives are lost with the pod) or s3.
  type: volume
  volume:
    size: 10Gi
    # The cluster's default class when empty.
    storageClass: ""
    # Use this claim rather than making one.
    existingClaim: ""
  s3:
    # Such as s3://archives?region=eu-west-1
    url: ""
    # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
    credentialsSecret: ""
  # Queued calls, topics and logs are in SQLite on the volume, or in PostgreSQL. With neither, they are off.
  database:
    # A Secret with PostgreSQL's URL, such as postgres://lodge:PASSWORD@db.example.com/lodge?sslmode=require
    secret: ""
    key: url
  # More than one needs s3 and PostgreSQL.
  replicas: 1
  maxArchiveBytes: 1073741824
  # The room for all tenants' logs together. On a volume they also take no more than a quarter of it.
  logBytes: 1Gi
  # An OTLP/gRPC collector that also gets tenants' logs, such as http://collector.monitoring:4317.
  logsEndpoint: ""
  # How long an archive that no Package uses is kept.
  pruneGrace: 1h
  serviceAccount:
    # Such as eks.amazonaws.com/role-arn, to reach S3 without a Secret.
    annotations: {}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  extraArgs: []
  env: []

# The management API and its web pages. No call to a function passes through it.
console:
  enabled: true
  replicas: 1
  # Where people open it, such as https://console.example.net. No function may be served on that host.
  # Without one it is http://console.lodge.localhost:8892, for a port-forward.
  url: ""
  # Let it create namespaces as tenants, and delete those that it created.
  createTenants: false
  # Expose it on the host of url through an Ingress,
  ingress:
    enabled: false
    # ingress.className when empty.
    className: ""
    annotations: {}
    # A Secret with a certificate for that host.
    tlsSecret: ""
  # or through a Gateway API HTTPRoute.
  httpRoute:
    enabled: false
    parentRefs: []
    annotations: {}
  # Sign-in through an OpenID Connect provider, whose redirect URL is <url>/login/oidc/callback.
  oidc:
    issuer: ""
    clientID: ""
    # A Secret with the key clientSecret. A public client needs none.
    existingSecret: ""
    # Asked for besides openid, email and profile.
    scopes: []
    # The ID token's claim with a person's groups: groups when empty.
    groupsClaim: ""
    # A group of this form, such as lodge:{tenant}:{role}, gives that role in that tenant.
    groupPattern: ""
    # Rules of the form GROUP=TENANT:ROLE.
    groups: []
    # Their members are operators.
    operatorGroups: []
  # The TCP ports that a NetworkPolicy lets it reach beside Lodge, DNS and the port of oidc.issuer. They must have
  # that of the API server's endpoints, which Helm adds if it can see the cluster. With none, there is no such policy.
  egressPorts: [443, 6443, 8443]
  # The size of the emptyDir that holds uploads while they are deployed.
  uploadSpace: 4Gi
  serviceAccount:
    # For the console's ServiceAccount.
    annotations: {}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  extraArgs: []
  env: []

# These apply to Lodge's own pods.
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
