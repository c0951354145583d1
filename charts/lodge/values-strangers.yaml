# Lodge for customers whom you do not know. Give it a domain:
#
#   helm upgrade --install lodge charts/lodge --namespace fission --create-namespace \
#     --values charts/lodge/values-strangers.yaml --set domain=fn.example.com
#
# The cluster must enforce NetworkPolicies, which `lodge doctor --platform --probe-network` tries.

# Each tenant is served on its own hosts alone, so none can take a path that another wants.
requireDomain: true
sharedHost: false

# A podspec that chose its node could keep an autoscaler from removing it.
tenantPlacement: false

# Otherwise the namespace default would be a tenant, and all that runs there would be under the free plan's quota.
namespaces: []

defaultPlan:
  name: free

plans:
  free:
    podSecurity: restricted
    # The internet, which builds need, and nothing in the cluster but Lodge. Closed also shuts the internet.
    egress: External
    sharedSpares: true
    limits:
      pods: 4
      spares: 0
      callsPerSecond: 20
      burst: 50
      callsInFlight: 20
      functions: 10
      routes: 20
      timers: 10
      watches: 0
      queueTriggers: 2
      versions: 5
      canaries: 2
      domains: 1
      concurrentBuilds: 1
      storedBytes: 250Mi
      requestBytes: 5Mi
      timeoutSeconds: 30
      queuedCalls: 1000
      queuedBytes: 10Mi
      logRetentionHours: 24
      logBytes: 5Mi
      logLinesPerSecond: 50
    resources:
      defaultRequests: {cpu: 10m, memory: 32Mi, ephemeral-storage: 16Mi}
      defaultLimits: {cpu: 500m, memory: 256Mi, ephemeral-storage: 1Gi}
      max: {cpu: 500m, memory: 512Mi, ephemeral-storage: 2Gi}
      total:
        requests.cpu: "1"
        limits.memory: 3Gi
        persistentvolumeclaims: "0"
        services.loadbalancers: "0"
        services.nodeports: "0"
        count/environments.fission.io: "10"
        count/functions.fission.io: "20"
        count/packages.fission.io: "150"
        count/functionversions.fission.io: "100"
        count/functionaliases.fission.io: "40"
        count/httptriggers.fission.io: "40"
        count/timetriggers.fission.io: "20"
        count/kuberneteswatchtriggers.fission.io: "4"
        count/messagequeuetriggers.fission.io: "4"
        count/canaryconfigs.fission.io: "20"
        count/workflows.fission.io: "0"
        count/secrets: "50"
        count/configmaps: "50"

  paid:
    podSecurity: restricted
    egress: External
    sharedSpares: true
    limits:
      pods: 50
      spares: 5
      callsPerSecond: 1000
      burst: 2000
      callsInFlight: 500
      functions: 200
      routes: 400
      timers: 200
      watches: 10
      queueTriggers: 40
      versions: 10
      canaries: 10
      domains: 20
      concurrentBuilds: 2
      storedBytes: 2Gi
      requestBytes: 100Mi
      timeoutSeconds: 900
      queuedCalls: 100000
      queuedBytes: 256Mi
      logRetentionHours: 168
      logBytes: 100Mi
      logLinesPerSecond: 500
    resources:
      defaultRequests: {cpu: 25m, memory: 64Mi, ephemeral-storage: 16Mi}
      defaultLimits: {cpu: "1", memory: 512Mi, ephemeral-storage: 2Gi}
      max: {cpu: "4", memory: 4Gi, ephemeral-storage: 10Gi}
      total:
        requests.cpu: "16"
        limits.memory: 64Gi
        persistentvolumeclaims: "0"
        services.loadbalancers: "0"
        services.nodeports: "0"
        count/environments.fission.io: "250"
        count/functions.fission.io: "500"
        count/packages.fission.io: "3750"
        count/functionversions.fission.io: "2500"
        count/functionaliases.fission.io: "1000"
        count/httptriggers.fission.io: "1000"
        count/timetriggers.fission.io: "500"
        count/kuberneteswatchtriggers.fission.io: "100"
        count/messagequeuetriggers.fission.io: "100"
        count/canaryconfigs.fission.io: "500"
        count/workflows.fission.io: "0"
        count/secrets: "1250"
        count/configmaps: "1250"
