# Each case is laid over the objects in golden_test.go, and is run for every executor type.
plain: {}
large literal: {package: {spec: {deployment: {literal: BIG}}}}
url: {package: {spec: {deployment: {type: url, literal: "", url: "https://example.com/a.zip?x=1&y=<2>"}}}}
url with checksum: {package: {spec: {deployment: {type: url, literal: "", url: "https://example.com/a.zip", checksum: {type: sha256, sum: AB12}}}}}
url and package version:
  package: {spec: {deployment: {type: url, literal: "", url: "https://example.com/a.zip"}}}
  function: {spec: {package: {packageref: {resourceversion: "42"}}}}
built:
  package:
    spec: {deployment: {literal: ""}, source: {literal: c291cmNl}}
    status: {artifact: {url: "http://storagesvc.fission/v1/archive?id=lodge_acme_00112233445566778899aabbccddeeff", sha256: cd34}}
entry point: {function: {spec: {package: {functionName: main.handler}}}}
slots: {function: {spec: {requestsPerPod: 7}}}
once only: {function: {spec: {onceOnly: true}}}
reload: {function: {metadata: {annotations: {lodge.dev/reload: "1"}}}}
scaling: {function: {spec: {concurrency: 3, functionTimeout: 5, idletimeout: 9}}, environment: {spec: {poolsize: 9}}}
secret: {function: {spec: {secrets: [{name: db, namespace: acme}]}}}
configmap: {function: {spec: {configmaps: [{name: settings}]}}}
secrets and configmaps: {function: {spec: {secrets: [{name: db}, {name: empty}], configmaps: [{name: empty}, {name: settings}]}}}
version 1: {environment: {spec: {version: 1}}}
kept archive: {environment: {spec: {keeparchive: true}}}
pull secret and grace: {environment: {spec: {imagepullsecret: registry, terminationGracePeriod: 9000}}}
environment named fetcher: {environment: {metadata: {name: fetcher}}, function: {spec: {environment: {name: fetcher}}}}
metadata:
  environment: {metadata: {labels: {team: a, lodge.dev/role: x}, annotations: {note: "<é & \u2028>", linkerd.io/inject: enabled}}}
  function: {metadata: {labels: {app.kubernetes.io/name: shop}, annotations: {kubernetes.io/x: z, owner: b}}}
resources:
  environment: {spec: {resources: {requests: {cpu: "0.1", memory: "0"}, limits: {memory: 1024Mi}}}}
  function: {spec: {resources: {requests: {cpu: "0"}, limits: {cpu: 1500m}}}}
fetcher's port: {function: {spec: {podspec: {containers: [{name: hello, image: server, ports: [{containerPort: 8000}]}]}}}}
fetcher's resources: {environment: {spec: {runtime: {podspec: {containers: [{name: fetcher, resources: {limits: {memory: 200Mi}}}]}}}}}
container overlay:
  environment: {spec: {runtime: {container: &container {
    name: hello, image: other, imagePullPolicy: Always, command: [run], args: ["$(A)"], workingDir: /app, stdin: true, tty: true,
    ports: [{name: web, containerPort: 8888}],
    env: [
      {name: A, value: b}, {name: EMPTY},
      {name: S, valueFrom: {secretKeyRef: {name: db, key: k, optional: false}}},
      {name: C, valueFrom: {configMapKeyRef: {name: settings, key: k}}},
      {name: F, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}},
      {name: R, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}],
    envFrom: [{prefix: P, secretRef: {name: db}}, {configMapRef: {name: settings}}],
    resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}],
    livenessProbe: {httpGet: {path: /, port: web, httpHeaders: [{name: a, value: ""}]}, periodSeconds: 3},
    readinessProbe: {grpc: {port: 9}}, startupProbe: {tcpSocket: {port: 8888}},
    lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {sleep: {seconds: 0}}},
    terminationMessagePolicy: File,
    securityContext: {runAsUser: 1000, readOnlyRootFilesystem: true, capabilities: {drop: [CHOWN]}}}}}}
  function: {spec: {podspec: {containers: [*container]}}}
pod overlay:
  environment: {spec: {runtime: {podspec: &pod {
    initContainers: [{name: init, image: init, volumeMounts: [{name: scratch, mountPath: /s, subPath: a}]}],
    volumes: [
      {name: scratch, emptyDir: {}}, {name: claim, persistentVolumeClaim: {claimName: data}},
      {name: s, secret: {secretName: db, defaultMode: 256}}, {name: c, configMap: {name: settings, items: [{key: k, path: p}]}},
      {name: p, projected: {sources: [{secret: {name: db}}, {downwardAPI: {}}]}}, {name: none, projected: {}}],
    securityContext: {runAsUser: 1000, fsGroup: 0, seccompProfile: {type: RuntimeDefault}},
    nodeSelector: {disk: ssd}, tolerations: [{key: spot, operator: Exists}], imagePullSecrets: [{name: other}],
    dnsConfig: {options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: 192.0.2.1, hostnames: [db]}], os: {name: linux},
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}],
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]},
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]},
      podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: k, labelSelector: {matchLabels: {a: b}}}}]}}}}}}
  function: {spec: {podspec: *pod}}
sidecar: {environment: {spec: {runtime: {podspec: {containers: [{name: proxy, image: proxy, imagePullPolicy: IfNotPresent}]}}}}}
restricted: {plan: {podSecurity: restricted}}
restricted with overlay:
  plan: {podSecurity: restricted}
  environment: {spec: {runtime: {podspec: *pod}}}
  function: {spec: {podspec: *pod}}
placed: {plan: {runtimeClassName: gvisor, nodeSelector: {pool: tenants, arch: amd64}, tolerations: [{key: tenants, effect: NoSchedule}]}}
allowed images: {plan: {allowedImages: ["node-*", server]}}
small plan: {plan: {resources: {max: {cpu: 100m, memory: 64Mi}}}}
