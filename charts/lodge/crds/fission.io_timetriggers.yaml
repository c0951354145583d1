---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: timetriggers.fission.io
spec:
  group: fission.io
  names:
    categories:
    - fission
    kind: TimeTrigger
    listKind: TimeTriggerList
    plural: timetriggers
    singular: timetrigger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cron
      name: Cron
      type: string
    - jsonPath: .spec.functionref.name
      name: Function
      type: string
    - jsonPath: .status.nextTime
      name: Next
      type: string
    - jsonPath: .status.lastResult.time
      name: Last
      type: date
    - jsonPath: .status.lastResult.reason
      name: Result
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
        description: TimeTrigger calls a Function on a schedule.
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
            description: TimeTriggerSpec says when and how a Function is called.
            properties:
              cron:
                description: |-
                  Cron has five fields, six with seconds first, or a descriptor such as
                  @hourly. A CRON_TZ= prefix names the time zone.
                maxLength: 256
                minLength: 1
                type: string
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
              invocationMode:
                description: InvocationMode async stores each occurrence as an asynchronous
                  call, which is retried and survives a change of leader.
                enum:
                - ""
                - async
                - sync
                type: string
              method:
                default: POST
                description: Method is the HTTP method of the call.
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
              subpath:
                default: /
                description: Subpath is the path that the function is called with.
                maxLength: 2048
                type: string
            required:
            - cron
            - functionref
            type: object
            x-kubernetes-validations:
            - fieldPath: .functionref
              message: functionref.type must be name
              rule: self.functionref.type == 'name'
          status:
            description: TimeTriggerStatus reports on a timer.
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
              lastResult:
                description: LastResult is how the last call has ended.
                properties:
                  callID:
                    description: CallID names the asynchronous call that a timer's
                      occurrence was stored as.
                    type: string
                  message:
                    description: Message says more about the reason.
                    type: string
                  reason:
                    description: Reason is Succeeded, FunctionFailed, CallStored,
                      or why the function gave no answer.
                    type: string
                  statusCode:
                    description: StatusCode is that of the answer, if there was one.
                    type: integer
                  time:
                    description: Time is the timer's occurrence, or when the watch
                      saw the change.
                    format: date-time
                    maxItems: 0
                    minItems: 1
                    pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                    type: string
                required:
                - reason
                - time
                type: object
              lastSkipped:
                description: LastSkipped is the last occurrence that was too old to
                  fire, or came while a call had not ended.
                format: date-time
                maxItems: 0
                minItems: 1
                pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
              nextTime:
                description: |-
                  NextTime is the next occurrence, or the oldest that is yet to be stored. It is written with some delay, as are lastResult and
                  lastSkipped.
                format: date-time
                maxItems: 0
                minItems: 1
                pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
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
