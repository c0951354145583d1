# The images of Lodge itself, as `make images` builds them.
image:
  # Where they are, as <registry>/lodge and <registry>/lodge-fetcher.
  registry: localhost
  # The chart's appVersion when empty.
  tag: ""
  # For Lodge's own pods, and for each container of tenants' pods that sets none.
  pullPolicy: IfNotPresent
  # Names of Secrets in Lodge's namespace, for its own pods.
  pullSecrets: []
  # Names of Secrets that you put into every tenant's namespace and that of shared spares, for the fetcher, the connector
  # and the runtimes. Every tenant can read them, so they must allow nothing but pulling those images.
  tenantPullSecrets: []

# Leave the choice of pods' users to OpenShift, and let functions reach its DNS.
openshift: false

# Let tenants choose their pods' nodes in a podspec. With false they cannot keep an autoscaler from removing a node.
tenantPlacement: true

# An HTTP proxy for archives' URLs and for builds. Tenants see it, so it can have no login.
downloadProxy:
  # Its address, such as http://proxy.example.com:3128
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

# The TenantPlan of tenants that name none.
defaultPlan:
  # Its name. While no plan has that name, the built-in limits apply.
  name: default
  # Its spec. The chart creates the plan from this unless it is empty.
  spec: {}
# Further TenantPlans, as a spec for each name. defaultPlan.name may name one of them.
plans: {}

# The images that `lodge deploy` chooses for each language. These are Fission's, which run handlers only.
# `make images` writes runtimes.yaml, a values file that selects Lodge's own and marks them `native: true`.
runtimes:
  node:
    # The runtime for Node.js.
    image: ghcr.io/fission/node-env
    # The builder for Node.js.
    builder: ghcr.io/fission/node-builder
  python:
    # The runtime for Python.
    image: ghcr.io/fission/python-env
    # The builder for Python.
    builder: ghcr.io/fission/python-builder
  binary:
    # The runtime for executables.
    image: ghcr.io/fission/binary-env
    # The builder for executables.
    builder: ghcr.io/fission/binary-builder

kafka:
  # The brokers of Kafka triggers with `mqtkind: fission`, as HOST:PORT,HOST:PORT. Every tenant whose plan's egress reaches them
  # can read and write each topic there that needs no credentials.
  brokers: ""

# The gateway serves `lodge invoke` and uploads to users who have rights in their namespace only.
gateway:
  # Let every authenticated user reach it through the API server's service proxy.
  apiProxy: true
  # Its address, if you expose the Service router-gateway yourself.
  url: ""

ingress:
  # Expose the router as <domain> and *.<domain> through an Ingress.
  enabled: false
  # Its IngressClass: the cluster's default when empty.
  className: ""
  # For that Ingress.
  annotations: {}
  # A Secret with a certificate for those hosts.
  tlsSecret: ""
  # The annotations that an HTTPTrigger with createingress may set. Its Ingress gets className too, even when enabled is false.
  tenantAnnotations:
    - nginx.ingress.kubernetes.io/ssl-redirect
    - nginx.ingress.kubernetes.io/force-ssl-redirect
    - nginx.ingress.kubernetes.io/proxy-body-size
    - nginx.ingress.kubernetes.io/proxy-read-timeout
    - nginx.ingress.kubernetes.io/proxy-send-timeout

httpRoute:
  # Expose the router as <domain> and *.<domain> through a Gateway API HTTPRoute.
  enabled: false
  # The Gateways that it attaches to.
  parentRefs: []
  # For that HTTPRoute.
  annotations: {}

# The hosts that tenants claim, and those that you grant in lodge.dev/hosts.
customDomains:
  # Ingress or HTTPRoute gives each host one. When it is empty, you lead their traffic to the router yourself.
  expose: ""
  # The class of each host's Ingress: ingress.className when empty.
  className: ""
  # The Gateways of each host's HTTPRoute: httpRoute.parentRefs when empty.
  parentRefs: []
  # For each host's Ingress or HTTPRoute, such as cert-manager.io/cluster-issuer: letsencrypt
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
  # Labels by which your Prometheus selects the ServiceMonitor and the PrometheusRule.
  labels: {}
  # Put the Grafana dashboard in a ConfigMap.
  dashboard: false
  # That ConfigMap's labels, by which Grafana's sidecar finds it.
  dashboardLabels: {grafana_dashboard: "1"}

executor:
  # One leads, and the others stand by.
  replicas: 2
  # The most spare pods in the whole cluster.
  spareBudget: 100
  # How long an Environment keeps its spares without a call.
  spareIdle: 10m
  # For plans with sharedSpares: how many spares a quiet pool has.
  sharedSpares: 4
  # The most shared spares in all pools together. With 0, their namespace is not created.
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
    # What each replica requests. Limits may be set beside it.
    requests: {cpu: 100m, memory: 128Mi}
  # Further flags of `lodge executor`.
  extraArgs: []
  # Further variables, as in a container's env.
  env: []

router:
  # How many routers run, unless autoscaling is enabled.
  replicas: 2
  autoscaling:
    # A HorizontalPodAutoscaler takes the place of replicas. It needs the metrics server.
    enabled: false
    # The fewest routers.
    minReplicas: 2
    # The most routers.
    maxReplicas: 10
    # The CPU that each router is to use on average.
    targetCPU: 500m
    # The autoscaler's spec.behavior.
    behavior: {}
  # Spread routers over zones: ScheduleAnyway, or DoNotSchedule to insist. Every node must have a zone's label.
  zoneSpread: ""
  # How long a caller's connection stays open between calls. Keep it above your load balancer's idle timeout.
  idleTimeout: 2m
  # How long a router that stops goes on accepting calls, while load balancers forget it.
  drainDelaySeconds: 5
  # How long it then gives its calls to finish.
  drainTimeoutSeconds: 90
  # Whether plain HTTP/1.1 takes the router's fast path. Without it, Go's standard server takes every request.
  fastPath: true
  # CIDRs whose Forwarded and X-Forwarded-* headers are believed.
  trustedProxies: []
  login:
    # A Secret with the keys username, password and jwtSigningKey. Naming one makes every route need a token.
    secret: ""
    # Where callers exchange the username and password for a token.
    path: /auth/login
    # The tokens' issuer.
    issuer: fission
    # How long a token is valid.
    expirySeconds: 120
  tracing:
    # An OTLP/gRPC collector, such as http://collector.monitoring:4317. Tracing is off without one.
    endpoint: ""
    # The share of calls that is traced, from 0 to 1. A call that comes with a trace follows that trace's choice.
    sampleRatio: 0.1
  service:
    # That of the Service router: ClusterIP, NodePort or LoadBalancer.
    type: ClusterIP
    # For that Service, such as a cloud load balancer's settings.
    annotations: {}
    # Further labels of that Service.
    labels: {}
    # SingleStack, PreferDualStack or RequireDualStack.
    ipFamilyPolicy: ""
    # For NodePort and LoadBalancer. With 0, Kubernetes chooses the port.
    nodePort: 0
    # For NodePort and LoadBalancer. Local keeps callers' addresses.
    externalTrafficPolicy: ""
    # For LoadBalancer: the controller that provides it.
    loadBalancerClass: ""
    # For LoadBalancer: the address to ask for.
    loadBalancerIP: ""
    # For LoadBalancer: the CIDRs that may connect. When it is empty, all may.
    loadBalancerSourceRanges: []
  serviceAccount:
    # For the routers' ServiceAccount.
    annotations: {}
  resources:
    # What each replica requests. Limits may be set beside it.
    requests: {cpu: 100m, memory: 64Mi}
  # Further flags of `lodge router`.
  extraArgs: []
  # Further variables, as in a container's env.
  env: []

storage:
  # Where archives are kept: volume, emptyDir (they are lost with the pod) or s3.
  type: volume
  volume:
    # The size of the claim that the chart makes.
    size: 10Gi
    # The cluster's default class when empty.
    storageClass: ""
    # Use this claim rather than making one.
    existingClaim: ""
  s3:
    # The bucket, such as s3://archives?region=eu-west-1
    url: ""
    # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
    credentialsSecret: ""
  # Queued calls, topics and logs are in SQLite on the volume, or in PostgreSQL. With neither, they are off.
  database:
    # A Secret with PostgreSQL's URL, such as postgres://lodge:PASSWORD@db.example.com/lodge?sslmode=require
    secret: ""
    # The key of that Secret that holds the URL.
    key: url
  # More than one needs s3 and PostgreSQL.
  replicas: 1
  # The largest archive that storage takes.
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
    # What each replica requests. Limits may be set beside it.
    requests: {cpu: 50m, memory: 64Mi}
  # Further flags of `lodge storage`.
  extraArgs: []
  # Further variables, as in a container's env.
  env: []

# The management API and its web pages. No call to a function passes through it.
console:
  # Install the console.
  enabled: true
  # How many run. Any of them serves any request.
  replicas: 1
  # Where people open it, such as https://console.example.net. No function may be served on that host.
  # Without one it is http://console.lodge.localhost:8892, for a port-forward.
  url: ""
  # Let it create namespaces as tenants, and delete those that it created.
  createTenants: false
  ingress:
    # Expose it on the host of url through an Ingress.
    enabled: false
    # ingress.className when empty.
    className: ""
    # For that Ingress.
    annotations: {}
    # A Secret with a certificate for that host.
    tlsSecret: ""
  httpRoute:
    # Expose it on the host of url through a Gateway API HTTPRoute.
    enabled: false
    # The Gateways that it attaches to.
    parentRefs: []
    # For that HTTPRoute.
    annotations: {}
  # Sign-in through an OpenID Connect provider, whose redirect URL is <url>/login/oidc/callback.
  oidc:
    # The provider's URL. This sign-in is off without one.
    issuer: ""
    # The console's id at the provider.
    clientID: ""
    # A Secret with the key clientSecret. A public client needs none.
    existingSecret: ""
    # The scopes to ask for besides openid, email and profile.
    scopes: []
    # The ID token's claim with a person's groups: groups when empty.
    groupsClaim: ""
    # A group of this form, such as lodge:{tenant}:{role}, gives that role in that tenant.
    groupPattern: ""
    # Rules of the form GROUP=TENANT:ROLE.
    groups: []
    # Groups whose members are operators.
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
    # What each replica requests. Limits may be set beside it.
    requests: {cpu: 50m, memory: 64Mi}
  # Further flags of `lodge console`.
  extraArgs: []
  # Further variables, as in a container's env.
  env: []

# These apply to Lodge's own pods.
pod:
  # Further labels. They cannot replace the chart's own.
  labels: {}
  # Further annotations.
  annotations: {}
  # Their PriorityClass.
  priorityClassName: ""
  # The labels of the nodes that they may run on.
  nodeSelector: {}
  # The taints that they tolerate.
  tolerations: []
  # Their affinity, as in a PodSpec.
  affinity: {}
  securityContext:
    # Refuse to start a container as root.
    runAsNonRoot: true
    # Their user. With openshift, 65532 is left out so that OpenShift chooses.
    runAsUser: 65532
    # Their group. With openshift, 65532 is left out.
    runAsGroup: 65532
    # The group that owns their volumes. With openshift, 65532 is left out.
    fsGroup: 65532
    # OnRootMismatch spares storage a pass over all of its volume's files at each start.
    fsGroupChangePolicy: OnRootMismatch
    # Pod Security's restricted level needs one.
    seccompProfile: {type: RuntimeDefault}
