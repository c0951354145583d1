---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: functionaliases.fission.io
spec:
  group: fission.io
  names:
    categories:
    - fission
    kind: FunctionAlias
    listKind: FunctionAliasList
    plural: functionaliases
    shortNames:
    - fnalias
    singular: functionalias
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.functionName
      name: Function
      type: string
    - jsonPath: .status.resolvedVersion
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: FunctionAlias is a name for a version of a Function, or for a
          split between two.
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
            description: FunctionAliasSpec names the version that an alias stands
              for.
            properties:
              functionName:
                description: FunctionName names the Function whose versions the alias
                  picks from.
                maxLength: 63
                type: string
              packageDigest:
                description: PackageDigest stands for the newest version with that
                  code.
                maxLength: 128
                type: string
              secondaryVersion:
                description: SecondaryVersion is the FunctionVersion that gets the
                  calls which weight leaves over.
                maxLength: 253
                type: string
              version:
                description: Version is a FunctionVersion's full name.
                maxLength: 253
                type: string
              weight:
                description: Weight is the percentage of calls that the version gets.
                  SecondaryVersion gets the rest.
                maximum: 100
                minimum: 0
                type: integer
            required:
            - functionName
            type: object
            x-kubernetes-validations:
            - message: exactly one of version and packageDigest is required
              rule: (self.?version.orValue("") != "") != (self.?packageDigest.orValue("")
                != "")
            - fieldPath: .weight
              message: weight needs secondaryVersion
              rule: '!has(self.weight) || self.?secondaryVersion.orValue("") != ""'
          status:
            description: FunctionAliasStatus reports what an alias stands for, and
              what it stood for.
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
              history:
                description: History has the last ten earlier targets, newest last.
                items:
                  description: AliasTarget is a version that an alias has left.
                  properties:
                    packageDigest:
                      description: PackageDigest is the digest of its code.
                      type: string
                    switchedAt:
                      description: SwitchedAt is when the alias left it.
                      format: date-time
                      maxItems: 0
                      minItems: 1
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    version:
                      description: Version is the FunctionVersion's name.
                      type: string
                  required:
                  - switchedAt
                  - version
                  type: object
                maxItems: 10
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              resolvedVersion:
                description: ResolvedVersion is the FunctionVersion that the alias
                  stands for.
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
