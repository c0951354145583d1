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
                      type: string
                    message:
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
                            type: string
                          type:
                            type: string
                          value:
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
                      type: string
                    image:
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
                description: Source is where a namespace's membership came from.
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
                    format: int32
                    type: integer
                  queueTriggers:
                    format: int32
                    type: integer
                  routes:
                    format: int32
                    type: integer
                  timers:
                    format: int32
                    type: integer
                  watches:
                    format: int32
                    type: integer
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
