---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: canaryconfigs.fission.io
spec:
  group: fission.io
  names:
    categories:
    - fission
    kind: CanaryConfig
    listKind: CanaryConfigList
    plural: canaryconfigs
    singular: canaryconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.trigger
      name: Trigger
      type: string
    - jsonPath: .spec.newfunction
      name: New
      type: string
    - jsonPath: .status.weight
      name: Weight
      type: integer
    - jsonPath: .status.status
      name: Status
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
        description: CanaryConfig shifts an HTTPTrigger's calls from one Function
          to another, step by step.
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
            description: CanaryConfigSpec describes a rollout.
            properties:
              duration:
                description: Duration is the length of a round, such as 2m. Below
                  1s, or without one, the rollout does not start.
                maxLength: 32
                type: string
              failureType:
                description: 'FailureType is stored but ignored: a call is always
                  judged by its status code.'
                enum:
                - ""
                - status-code
                type: string
              failurethreshold:
                description: FailureThreshold is the percentage of failed calls above
                  which the rollout is undone.
                maximum: 100
                minimum: 0
                type: integer
              newfunction:
                description: NewFunction gains the calls.
                maxLength: 63
                minLength: 1
                type: string
              oldfunction:
                description: OldFunction loses them, and gets them back if the rollout
                  is undone.
                maxLength: 63
                minLength: 1
                type: string
              trigger:
                description: Trigger names the HTTPTrigger whose weights are moved.
                maxLength: 63
                minLength: 1
                type: string
              weightincrement:
                description: WeightIncrement is the weight that moves in each round.
                  With 0 the rollout does not start.
                maximum: 100
                minimum: 0
                type: integer
            required:
            - newfunction
            - oldfunction
            - trigger
            type: object
            x-kubernetes-validations:
            - fieldPath: .newfunction
              message: newfunction must differ from oldfunction
              rule: self.newfunction != self.oldfunction
          status:
            description: CanaryConfigStatus reports on a rollout.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              round:
                description: Round is the one that is under way.
                properties:
                  counts:
                    description: Counts are the new function's at the start of the
                      round.
                    items:
                      description: RouterCount is what one run of a router has counted.
                      properties:
                        calls:
                          description: Calls is how many calls it has counted.
                          format: int64
                          type: integer
                        errors:
                          description: Errors is how many of them have failed.
                          format: int64
                          type: integer
                        router:
                          description: Router identifies that run of the router.
                          type: string
                      required:
                      - calls
                      - errors
                      - router
                      type: object
                    type: array
                  ends:
                    description: Ends is when the round is judged.
                    format: date-time
                    maxItems: 0
                    minItems: 1
                    pattern: ^[0-9-]{10}T[0-9:]{8}\.[0-9]{6}Z$
                    type: string
                  failure:
                    description: Failure is why the rollout is about to be undone.
                    type: string
                required:
                - ends
                type: object
              status:
                description: Status is pending, succeeded, failed or aborted.
                type: string
              weight:
                description: Weight is the new function's, as of the start of the
                  round.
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
