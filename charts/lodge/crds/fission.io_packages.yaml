---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: packages.fission.io
spec:
  group: fission.io
  names:
    categories:
    - fission
    kind: Package
    listKind: PackageList
    plural: packages
    shortNames:
    - pkg
    singular: package
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.environment.name
      name: Environment
      type: string
    - jsonPath: .status.buildstatus
      name: Build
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
        description: Package holds a function's code, as source or ready to run.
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
            description: PackageSpec says where a Package's code is.
            properties:
              buildcmd:
                description: BuildCommand overrides the Environment's builder command.
                type: string
              deployment:
                description: Deployment is run as it is.
                properties:
                  checksum:
                    description: Checksum is verified for a URL, when its sum is set.
                    properties:
                      sum:
                        description: Sum is the SHA-256, as 64 hexadecimal digits.
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                        - message: sum must be 64 hexadecimal digits
                          rule: size(self) == 0 || self.matches('^[0-9a-fA-F]{64}$')
                      type:
                        description: 'Type is stored but ignored: the sum is always
                          a SHA-256.'
                        enum:
                        - ""
                        - sha256
                        type: string
                    type: object
                  literal:
                    description: Literal is the file or zip itself, of 256 KiB at
                      most. The bound on characters is that of its base64 form.
                    format: byte
                    maxItems: 0
                    maxLength: 349528
                    minItems: 1
                    type: string
                  type:
                    description: Type is for Fission's CLI. Lodge ignores it, and
                      prefers a literal to a URL.
                    enum:
                    - ""
                    - literal
                    - url
                    type: string
                  url:
                    description: URL is where the file or zip is downloaded from,
                      by HTTP or HTTPS.
                    maxLength: 8192
                    type: string
                    x-kubernetes-validations:
                    - message: url must start with http:// or https://
                      rule: size(self) == 0 || self.matches('^(?i)https?://')
                type: object
              environment:
                description: Environment supplies the builder.
                properties:
                  mountPath:
                    description: |-
                      MountPath is for a Function's secrets and configmaps alone. It is the folder of their
                      files below /secrets or /configs, in place of <namespace>/<name>.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: mountPath must be a relative path without .. or a backslash,
                        such as db
                      rule: '!self.matches(r"^/|\\|(^|/)[.][.](/|$)")'
                  name:
                    description: Name is that of the object.
                    maxLength: 63
                    type: string
                  namespace:
                    description: Namespace must be the referring object's own, or
                      empty.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: mountPath is only for a Function's secrets and configmaps
                  rule: self.?mountPath.orValue("") == ""
              source:
                description: Source is built with the Environment's builder.
                properties:
                  checksum:
                    description: Checksum is verified for a URL, when its sum is set.
                    properties:
                      sum:
                        description: Sum is the SHA-256, as 64 hexadecimal digits.
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                        - message: sum must be 64 hexadecimal digits
                          rule: size(self) == 0 || self.matches('^[0-9a-fA-F]{64}$')
                      type:
                        description: 'Type is stored but ignored: the sum is always
                          a SHA-256.'
                        enum:
                        - ""
                        - sha256
                        type: string
                    type: object
                  literal:
                    description: Literal is the file or zip itself, of 256 KiB at
                      most. The bound on characters is that of its base64 form.
                    format: byte
                    maxItems: 0
                    maxLength: 349528
                    minItems: 1
                    type: string
                  type:
                    description: Type is for Fission's CLI. Lodge ignores it, and
                      prefers a literal to a URL.
                    enum:
                    - ""
                    - literal
                    - url
                    type: string
                  url:
                    description: URL is where the file or zip is downloaded from,
                      by HTTP or HTTPS.
                    maxLength: 8192
                    type: string
                    x-kubernetes-validations:
                    - message: url must start with http:// or https://
                      rule: size(self) == 0 || self.matches('^(?i)https?://')
                type: object
            required:
            - environment
            type: object
          status:
            default: {}
            description: PackageStatus reports on a Package's build.
            properties:
              arrival:
                description: 'Arrival orders objects that were created in the same
                  second: the lower came first.'
                format: int64
                type: integer
              artifact:
                description: Artifact is the result of the last build that succeeded.
                properties:
                  builder:
                    description: Builder is the digest of the builder and command
                      alone.
                    type: string
                  inputs:
                    description: Inputs is the digest of the source, builder and command
                      that it was built from.
                    type: string
                  rebuild:
                    description: Rebuild is the value that the annotation lodge.dev/rebuild
                      had for that build.
                    type: string
                  sha256:
                    description: SHA256 is the archive's digest.
                    type: string
                  supersedes:
                    description: |-
                      Supersedes is the digest of spec.deployment at the time of the build. A
                      deployment that is set later wins over the artifact.
                    type: string
                  url:
                    description: URL is where storage serves the archive.
                    type: string
                required:
                - sha256
                - url
                type: object
              buildInputs:
                description: BuildInputs is the digest of the source, builder and
                  command that BuildStatus is about.
                type: string
              builder:
                description: Builder is the image of the last build, or the one chosen
                  for the next when another cannot start, if the Environment follows
                  one of the install's runtimes.
                properties:
                  image:
                    description: Image is the image's name.
                    type: string
                  name:
                    description: Name is that of the runtime.
                    type: string
                  native:
                    description: Native is true for an image that serves as one of
                      Lodge's own.
                    type: boolean
                required:
                - image
                - name
                type: object
              buildlog:
                description: BuildLog is the end of the last build's output.
                type: string
              buildstatus:
                default: pending
                description: BuildStatus is pending, running, succeeded or failed.
                  A Package that needs no build has succeeded.
                type: string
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
              deployment:
                description: |-
                  Deployment is the digest of spec.deployment when Lodge last looked. A new
                  deployment runs as it is, until the source changes.
                type: string
              lastUpdateTimestamp:
                description: LastUpdateTimestamp is when buildstatus or buildInputs
                  last changed.
                format: date-time
                maxItems: 0
                minItems: 1
                nullable: true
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
