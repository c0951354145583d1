---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: httptriggers.fission.io
spec:
  group: fission.io
  names:
    categories:
    - fission
    kind: HTTPTrigger
    listKind: HTTPTriggerList
    plural: httptriggers
    singular: httptrigger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.methods
      name: Methods
      type: string
    - jsonPath: .status.path
      name: Path
      type: string
    - jsonPath: .spec.functionref.name
      name: Function
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: HTTPTrigger routes HTTP requests to a Function.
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
          spec:
            description: HTTPTriggerSpec says which requests a trigger takes.
            properties:
              apiKeys:
                description: APIKeys, if there are any, admit only the calls that
                  bear one of them.
                items:
                  description: APIKey is the hash of a key that Lodge has generated.
                    The key itself is stored nowhere.
                  properties:
                    name:
                      description: Name tells the keys apart. The function gets it
                        in X-Lodge-Key-Name.
                      maxLength: 63
                      minLength: 1
                      type: string
                    sha256:
                      description: SHA256 is the key's hash, in lower-case hexadecimal.
                      pattern: ^[0-9a-f]{64}$
                      type: string
                  required:
                  - name
                  - sha256
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              corsConfig:
                description: CORS has the router answer preflights, and mark answers
                  for the origins that it allows.
                properties:
                  allowCredentials:
                    description: AllowCredentials lets a page send cookies. It needs
                      origins by name.
                    type: boolean
                  allowHeaders:
                    description: AllowHeaders are the request headers that a page
                      may send. Unset or * allows those that it asks for.
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 64
                    type: array
                  allowMethods:
                    description: AllowMethods default to the trigger's.
                    items:
                      maxLength: 32
                      type: string
                    maxItems: 32
                    type: array
                  allowOrigins:
                    description: AllowOrigins are exact, as scheme://host[:port],
                      or * for any.
                    items:
                      maxLength: 300
                      type: string
                    maxItems: 64
                    type: array
                  exposeHeaders:
                    description: ExposeHeaders are the response headers that a page
                      may read.
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 64
                    type: array
                  maxAge:
                    description: MaxAge is how long a browser may keep a preflight's
                      answer, such as 10m.
                    maxLength: 32
                    type: string
                type: object
              createingress:
                description: CreateIngress gives the route an Ingress in Lodge's namespace.
                type: boolean
              functionref:
                description: FunctionReference names the functions that a trigger
                  calls, in its own namespace.
                properties:
                  alias:
                    description: Alias names a FunctionAlias of the function. Without
                      it or a version, the Function itself answers.
                    maxLength: 63
                    type: string
                  functionweights:
                    additionalProperties:
                      type: integer
                    description: FunctionWeights shares calls between functions in
                      proportion. Only an HTTPTrigger can use it.
                    maxProperties: 32
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: each weight must be between 0 and 1000000
                      rule: self.all(f, self[f] >= 0 && self[f] <= 1000000)
                  name:
                    description: Name is that of the Function.
                    maxLength: 63
                    type: string
                  type:
                    description: Type says whether name or functionweights picks the
                      function.
                    enum:
                    - name
                    - function-weights
                    type: string
                  version:
                    description: Version names a FunctionVersion of the function.
                    maxLength: 253
                    type: string
                required:
                - type
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: name is required when type is name
                  rule: self.type != 'name' || (has(self.name) && size(self.name)
                    > 0)
                - fieldPath: .functionweights
                  message: functionweights needs a weight above 0 when type is function-weights
                  rule: self.type != 'function-weights' || (has(self.functionweights)
                    && self.functionweights.exists(f, self.functionweights[f] > 0))
                - fieldPath: .alias
                  message: alias and version exclude each other
                  rule: self.?alias.orValue("") == "" || self.?version.orValue("")
                    == ""
                - fieldPath: .type
                  message: alias and version need type name
                  rule: self.type == "name" || (self.?alias.orValue("") == "" && self.?version.orValue("")
                    == "")
              host:
                description: Host, when set, must equal the request's host without
                  its port.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: host must be a lower-case DNS name without a port
                  rule: size(self) == 0 || self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              ingressconfig:
                description: IngressConfig shapes the Ingress that createingress asks
                  for.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are put on the Ingress. Only those that
                      the operator allows may be set.
                    nullable: true
                    type: object
                  host:
                    description: Host is one of the tenant's hosts, or * to leave
                      it to the trigger. It is ignored unless path is set too.
                    maxLength: 253
                    type: string
                  path:
                    description: Path takes the place of the trigger's in the Ingress.
                      It is ignored unless host is set too.
                    maxLength: 2048
                    type: string
                  tls:
                    description: TLS names the Secret, in Lodge's namespace, that
                      holds the host's certificate.
                    maxLength: 253
                    type: string
                type: object
              invocationMode:
                description: InvocationMode async stores every call and answers 202,
                  and sync refuses callers who ask for that.
                enum:
                - ""
                - async
                - sync
                type: string
              keepPrefix:
                description: KeepPrefix passes the whole path to the function.
                type: boolean
              method:
                description: Method is the older, single form of Methods. The route
                  takes those of both.
                enum:
                - ""
                - GET
                - HEAD
                - POST
                - PUT
                - PATCH
                - DELETE
                - CONNECT
                - OPTIONS
                - TRACE
                type: string
              methods:
                description: Methods are the HTTP methods that the route takes. GET
                  does not imply HEAD.
                items:
                  enum:
                  - GET
                  - HEAD
                  - POST
                  - PUT
                  - PATCH
                  - DELETE
                  - CONNECT
                  - OPTIONS
                  - TRACE
                  type: string
                maxItems: 32
                type: array
              prefix:
                description: Prefix takes every path below it, and overrides RelativeURL.
                maxLength: 2048
                type: string
              relativeurl:
                description: RelativeURL is a path or a template such as /items/{id}.
                maxLength: 2048
                type: string
            required:
            - functionref
            type: object
            x-kubernetes-validations:
            - fieldPath: .relativeurl
              message: relativeurl or prefix is required
              rule: self.?relativeurl.orValue("") != "" || self.?prefix.orValue("")
                != ""
          status:
            description: HTTPTriggerStatus reports where a trigger is served.
            properties:
              arrival:
                description: 'Arrival orders objects that were created in the same
                  second: the lower came first.'
                format: int64
                type: integer
              claim:
                description: Claim is the route's age, which settles conflicts on
                  the shared host.
                properties:
                  route:
                    description: Route is the host and path that Since is for.
                    type: string
                  since:
                    additionalProperties:
                      format: int64
                      type: integer
                    description: Since has, for each method, the resourceVersion at
                      which the trigger came to take it.
                    type: object
                required:
                - route
                - since
                type: object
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              path:
                description: Path is the prefix or template in effect.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must be a DNS label: at most 63 lower-case letters,
            digits and hyphens'
          rule: self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}
