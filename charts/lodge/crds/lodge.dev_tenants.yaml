---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tenants.lodge.dev
spec:
  group: lodge.dev
  names:
    kind: Tenant
    listKind: TenantList
    plural: tenants
    singular: tenant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.source
      name: Source
      type: string
    - jsonPath: .status.plan
      name: Plan
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          Tenant reports on the namespace that it is in and is named after. The
          executor writes it; it has no spec, because the Namespace holds what the
          operator decides.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          status:
            description: TenantStatus is what a tenant may know about its own standing.
            properties:
              arrival:
                description: 'Arrival orders objects that were created in the same
                  second: the lower came first.'
                format: int64
                type: integer
              conditions:
                description: Conditions always include Ready.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      maxItems: 0
                      minItems: 1
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              domains:
                description: Domains has the state of each custom domain that the
                  Namespace names.
                items:
                  description: |-
                    Domain is the state of a host that a Namespace names, by the operator's grant or the tenant's
                    claim. The tenant holds it if it is among the Tenant's hosts.
                  properties:
                    claimedAt:
                      description: ClaimedAt is the time of the claim that this state
                        is about.
                      format: date-time
                      maxItems: 0
                      minItems: 1
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    host:
                      description: Host is the domain's name.
                      type: string
                    message:
                      description: Message says more about the reason.
                      type: string
                    proved:
                      description: Proved is true once the claim's TXT record has
                        been found.
                      type: boolean
                    reason:
                      description: Reason is what the host waits for, or HostReady.
                      type: string
                    records:
                      description: Records are what the host needs at its DNS provider.
                      items:
                        description: DNSRecord is a record in a domain's zone.
                        properties:
                          name:
                            description: Name is the record's full name.
                            type: string
                          type:
                            description: Type is TXT for the proof, and CNAME, A or
                              AAAA for the way to the platform.
                            type: string
                          value:
                            description: Value is what the record must hold.
                            type: string
                        required:
                        - name
                        - type
                        - value
                        type: object
                      type: array
                    url:
                      description: URL is where a host that the tenant holds is called.
                      type: string
                  required:
                  - host
                  - reason
                  type: object
                type: array
              gatewayURL:
                description: |-
                  GatewayURL is where the CLI uploads archives and invokes functions. When
                  it is empty, the CLI goes through the API server.
                type: string
              hosts:
                description: Hosts are served for this tenant alone.
                items:
                  type: string
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              plan:
                description: Plan is the TenantPlan in effect.
                type: string
              runtimes:
                additionalProperties:
                  description: RuntimeImages are the images of one language.
                  properties:
                    builder:
                      description: Builder builds it.
                      type: string
                    image:
                      description: Image runs the code.
                      type: string
                    native:
                      description: Native is true for Lodge's own runtimes, which
                        run web apps and take variables with the code.
                      type: boolean
                  required:
                  - image
                  type: object
                description: Runtimes maps a language to the images that `lodge deploy`
                  uses for it.
                type: object
              source:
                description: 'Source says what makes the namespace a tenant: Label,
                  or Install if the install names it.'
                type: string
              summary:
                description: Summary counts the tenant's objects, for the console.
                  It is there only on an install that has one, and is a few seconds
                  behind.
                properties:
                  brokenFunctions:
                    description: BrokenFunctions have a fault of their own. One that
                      waits for its first call or for a build has none.
                    format: int32
                    type: integer
                  firstBroken:
                    description: FirstBroken is the first of those by name.
                    type: string
                  firstBrokenReason:
                    description: FirstBrokenReason is the reason of its condition
                      Ready.
                    type: string
                  functions:
                    description: Functions counts the tenant's Functions.
                    format: int32
                    type: integer
                  queueTriggers:
                    description: QueueTriggers counts its MessageQueueTriggers.
                    format: int32
                    type: integer
                  routes:
                    description: Routes counts its HTTPTriggers.
                    format: int32
                    type: integer
                  timers:
                    description: Timers counts its TimeTriggers.
                    format: int32
                    type: integer
                  watches:
                    description: Watches counts its KubernetesWatchTriggers.
                    format: int32
                    type: integer
                type: object
              terms:
                description: Terms are that plan's spec, but for its shared spares.
                  They stay in effect if the plan is deleted.
                properties:
                  allowedImages:
                    description: AllowedImages are patterns in which * stands for
                      any text. When there are none, every image is allowed.
                    items:
                      type: string
                    maxItems: 128
                    type: array
                  egress:
                    description: |-
                      Egress says where the tenant's pods may connect: anywhere (Open, the default), outside the cluster (External) or nowhere (Closed).
                      Lodge, DNS and the tenant's own pods are always reachable.
                    enum:
                    - Open
                    - External
                    - Closed
                    type: string
                  limits:
                    description: |-
                      Limits are a tenant's ceilings. One that is left out takes Lodge's built-in
                      value, so no plan is without limits.
                    properties:
                      burst:
                        description: Burst is how many calls may come at once after
                          a pause. It defaults to CallsPerSecond.
                        format: int32
                        minimum: 1
                        type: integer
                      callsInFlight:
                        description: CallsInFlight counts calls that wait or run.
                        format: int32
                        minimum: 0
                        type: integer
                      callsPerSecond:
                        description: CallsPerSecond is the rate of calls, over all
                          routers.
                        format: int32
                        minimum: 0
                        type: integer
                      canaries:
                        description: Canaries counts the rollouts that have not ended.
                        format: int32
                        minimum: 0
                        type: integer
                      concurrentBuilds:
                        description: ConcurrentBuilds counts the builds that run.
                          Others wait.
                        format: int32
                        minimum: 0
                        type: integer
                      domains:
                        description: Domains counts the hosts that a tenant has or
                          has claimed.
                        format: int32
                        maximum: 500
                        minimum: 0
                        type: integer
                      functions:
                        description: Functions counts Functions.
                        format: int32
                        minimum: 0
                        type: integer
                      logBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: LogBytes is the most of the tenant's logs that
                          is kept. Beyond it the oldest lines go.
                        maxLength: 64
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      logLinesPerSecond:
                        description: LogLinesPerSecond is the rate beyond which lines
                          are dropped and counted.
                        format: int32
                        minimum: 0
                        type: integer
                      logRetentionHours:
                        description: LogRetentionHours is how long logs are kept.
                        format: int32
                        maximum: 87600
                        minimum: 0
                        type: integer
                      pods:
                        description: Pods counts spare, function and build pods together.
                        format: int32
                        minimum: 0
                        type: integer
                      queueTriggers:
                        description: QueueTriggers counts MessageQueueTriggers.
                        format: int32
                        minimum: 0
                        type: integer
                      queuedBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: QueuedBytes counts the bodies and headers of
                          queued calls.
                        maxLength: 64
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      queuedCalls:
                        description: QueuedCalls counts the asynchronous calls that
                          wait or run. It also bounds the events in topics.
                        format: int32
                        minimum: 0
                        type: integer
                      requestBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: RequestBytes is the largest request body.
                        maxLength: 64
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      routes:
                        description: Routes counts HTTPTriggers.
                        format: int32
                        minimum: 0
                        type: integer
                      spares:
                        description: Spares counts the pods that wait for a function,
                          over all Environments.
                        format: int32
                        minimum: 0
                        type: integer
                      storedBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: StoredBytes counts the tenant's archives in Lodge's
                          storage.
                        maxLength: 64
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      timeoutSeconds:
                        description: TimeoutSeconds caps every Function's functionTimeout.
                        format: int32
                        minimum: 1
                        type: integer
                      timers:
                        description: Timers counts TimeTriggers.
                        format: int32
                        minimum: 0
                        type: integer
                      versions:
                        description: Versions counts the FunctionVersions of one Function.
                        format: int32
                        minimum: 0
                        type: integer
                      watches:
                        description: Watches counts KubernetesWatchTriggers.
                        format: int32
                        minimum: 0
                        type: integer
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector is set on every function and build pod,
                      over the tenant's own.
                    type: object
                  podSecurity:
                    description: PodSecurity is the Pod Security level that function
                      and build pods are made to pass. It defaults to baseline.
                    enum:
                    - baseline
                    - restricted
                    type: string
                  resources:
                    description: Resources become a LimitRange and a ResourceQuota
                      in the tenant's namespace.
                    properties:
                      defaultLimits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: DefaultLimits apply to a container that has no
                          limit.
                        type: object
                      defaultRequests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: DefaultRequests apply to a container that requests
                          nothing.
                        type: object
                      max:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: Max is the most for one container.
                        type: object
                      total:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: Total is the most for the namespace, with a ResourceQuota's
                          keys such as limits.memory.
                        type: object
                    type: object
                  runtimeClassName:
                    description: RuntimeClassName is set on every function and build
                      pod.
                    type: string
                  sharedSpares:
                    description: |-
                      SharedSpares lets a function without a pod take one that was started ahead, for any tenant of
                      the plan. Such a pod runs outside the tenant's namespace, and cannot count on reaching Services there.
                    type: boolean
                  tolerations:
                    description: Tolerations are set on every function and build pod.
                    items:
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                type: object
              url:
                description: URL is where the tenant's routes are reached from outside.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
