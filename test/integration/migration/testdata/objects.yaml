apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2026-12-25T05:57:47Z"
    generation: 1
    name: node
    namespace: default
    resourceVersion: "628"
    uid: 640ba2e4-9a81-4107-a8c3-c21cf2ddcf8a
  spec:
    builder:
      container:
        name: builder
        resources: {}
      podspec:
        containers:
        - name: builder
          resources: {}
    imagepullsecret: ""
    keeparchive: false
    poolsize: 1
    resources: {}
    runtime:
      container:
        name: node
        resources: {}
      image: stock/node-env:1
      podspec:
        containers:
        - name: node
          resources: {}
    version: 3
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2026-12-25T05:57:48Z"
    generation: 1
    name: node
    namespace: shop
    resourceVersion: "640"
    uid: 13a004cf-e458-4190-8425-110e01166976
  spec:
    builder:
      command: build
      container:
        env:
        - name: npm_config_audit
          value: "false"
        - name: npm_config_update_notifier
          value: "false"
        name: builder
        resources: {}
      image: stock/node-builder:1
      podspec:
        containers:
        - name: builder
          resources: {}
    imagepullsecret: ""
    keeparchive: false
    poolsize: 1
    resources: {}
    runtime:
      container:
        name: node
        resources: {}
      image: stock/node-env:1
      podspec:
        containers:
        - name: node
          resources: {}
    version: 3
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2026-12-25T05:58:29Z"
    generation: 1
    name: unsafe
    namespace: shop
    resourceVersion: "818"
    uid: dbc15e6a-4bc8-4baf-afd9-dc7d934f57f3
  spec:
    poolsize: 0
    runtime:
      image: stock/node-env:1
      podspec:
        containers:
        - name: unsafe
        hostPID: true
    version: 3
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:57:51Z"
    generation: 1
    name: hello-de459423-d2b3-4cc5-af78-d49d2efaf82a
    namespace: default
    resourceVersion: "654"
    uid: 9e012c00-c987-429e-8035-058bab193bd0
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogImhlbGxvIiB9KTsK
      type: literal
    environment:
      name: node
      namespace: default
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:57:50Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:02Z"
    generation: 1
    name: big-a0f383a2-1d98-42c0-b660-b9e925ea5fb7
    namespace: shop
    resourceVersion: "721"
    uid: f57c9b75-926b-4d4f-90ad-89c6248b5cbb
  spec:
    deployment:
      checksum:
        sum: 636cbc433db4d3afc6ee74dcf0c24fe4bd13c43880c753cd697b96ce1ea9a601
        type: sha256
      type: url
      url: http://storagesvc.fission/v1/archive?id=%2Ffission%2Ffission-functions%2F4ffe1c58-7ac2-4d7a-a7d8-a3c823027f54
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:02Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:05Z"
    generation: 3
    name: built-f3d868be-1c7a-497d-aeca-5c05f1a39dc3
    namespace: shop
    resourceVersion: "780"
    uid: b9cb7b1d-a97f-49b5-97d7-e48cfcf8f050
  spec:
    deployment:
      checksum:
        sum: b32391fbcce30571c77c84ce5bf232f09e39045128606201e49a78030f3be192
        type: sha256
      type: url
      url: http://storagesvc.fission/v1/archive?id=%2Ffission%2Ffission-functions%2Fe0038f99-2e48-4891-a6ad-60ab8117c656
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
      literal: UEsDBBQACAAAADYvmV0AAAAAAAAAAAAAAAAIAAkAaW5kZXguanNVVAUAAdkFLmttb2R1bGUuZXhwb3J0cyA9IGFzeW5jICgpID0+ICh7IHN0YXR1czogMjAwLCBib2R5OiAiYnVpbHQiIH0pOwpQSwcIK9Rn2D8AAAA/AAAAUEsDBBQACAAAADYvmV0AAAAAAAAAAAAAAAAMAAkAcGFja2FnZS5qc29uVVQFAAHZBS5reyJuYW1lIjoiYnVpbHQiLCJ2ZXJzaW9uIjoiMS4wLjAifQpQSwcIGNCu2iMAAAAjAAAAUEsBAhQDFAAIAAAANi+ZXSvUZ9g/AAAAPwAAAAgACQAAAAAAAAAAAKSBAAAAAGluZGV4LmpzVVQFAAHZBS5rUEsBAhQDFAAIAAAANi+ZXRjQrtojAAAAIwAAAAwACQAAAAAAAAAAAKSBfgAAAHBhY2thZ2UuanNvblVUBQAB2QUua1BLBQYAAAAAAgACAIIAAADkAAAAAAA=
      type: literal
  status:
    buildlog: |2

      up to date in 6s
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:17Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:22Z"
    generation: 1
    name: foreign-dcd98a09-8a77-40ca-bc9c-46c9cc99ffb0
    namespace: shop
    resourceVersion: "798"
    uid: cf2c2880-4870-4a55-8f61-75425849132d
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogImhlbGxvIiB9KTsK
      type: literal
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:22Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:08Z"
    generation: 1
    name: secret-c6aaef02-ad5b-493d-be15-4bd085a2de8d
    namespace: shop
    resourceVersion: "750"
    uid: 2405d506-0a2b-4753-bbae-79e57bd28a48
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogcmVxdWlyZSgiZnMiKS5yZWFkRmlsZVN5bmMoKHByb2Nlc3MuZW52LkxPREdFX1JPT1QgfHwgIiIpICsgIi9zZWNyZXRzL3Nob3AvZGIvcGFzc3dvcmQiLCAidXRmOCIpIH0pOwo=
      type: literal
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:08Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:57:57Z"
    generation: 1
    name: steady-8e45fa00-fef2-4468-928b-3610704be738
    namespace: shop
    resourceVersion: "687"
    uid: 4338f312-db7c-477f-9633-0259a232a202
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogInN0ZWFkeSIgfSk7Cg==
      type: literal
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:57:56Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:09Z"
    generation: 1
    name: v1-34e83c93-4502-4a0d-8685-3f96285c1285
    namespace: shop
    resourceVersion: "756"
    uid: 46d43522-7fc3-41f9-af8d-9d1a04ca8ace
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogInYxIiB9KTsK
      type: literal
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:09Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-25T05:58:10Z"
    generation: 1
    name: v2-f02babec-d80e-4d93-a2ab-4bc42267f734
    namespace: shop
    resourceVersion: "760"
    uid: acaf4a61-f038-4b8d-be53-e80e1c04722c
  spec:
    deployment:
      checksum: {}
      literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogInYyIiB9KTsK
      type: literal
    environment:
      name: node
      namespace: shop
    source:
      checksum: {}
  status:
    buildstatus: succeeded
    lastUpdateTimestamp: "2026-12-25T05:58:10Z"
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:57:52Z"
    generation: 1
    name: hello
    namespace: default
    resourceVersion: "663"
    uid: f7fcdddf-a815-4214-a842-9b440398e73a
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: default
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: hello-de459423-d2b3-4cc5-af78-d49d2efaf82a
        namespace: default
        resourceversion: "654"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:03Z"
    generation: 1
    name: big
    namespace: shop
    resourceVersion: "722"
    uid: 10d1cbe4-d91e-42a2-9cd1-88844d69f20c
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      functionName: index
      packageref:
        name: big-a0f383a2-1d98-42c0-b660-b9e925ea5fb7
        namespace: shop
        resourceversion: "721"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:05Z"
    generation: 2
    name: built
    namespace: shop
    resourceVersion: "779"
    uid: 97da2aaa-b95c-41e7-86cb-ca576deeb4a3
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      functionName: index
      packageref:
        name: built-f3d868be-1c7a-497d-aeca-5c05f1a39dc3
        namespace: shop
        resourceversion: "734"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:22Z"
    generation: 2
    name: foreign
    namespace: shop
    resourceVersion: "807"
    uid: fcb4137c-99cb-483f-8172-28df058ab238
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: default
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: foreign-dcd98a09-8a77-40ca-bc9c-46c9cc99ffb0
        namespace: shop
        resourceversion: "798"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:08Z"
    generation: 1
    name: secret
    namespace: shop
    resourceVersion: "751"
    uid: 9450d241-29cf-4f49-8d4a-5b02a0dfc41e
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: secret-c6aaef02-ad5b-493d-be15-4bd085a2de8d
        namespace: shop
        resourceversion: "750"
    requestsPerPod: 1
    resources: {}
    secrets:
    - name: db
      namespace: shop
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:57:58Z"
    generation: 1
    name: steady
    namespace: shop
    resourceVersion: "690"
    uid: 80f303e4-499a-4d5e-9f0b-54a825f91f55
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: newdeploy
        MaxScale: 2
        MinScale: 1
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: steady-8e45fa00-fef2-4468-928b-3610704be738
        namespace: shop
        resourceversion: "687"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:09Z"
    generation: 1
    name: v1
    namespace: shop
    resourceVersion: "757"
    uid: 4c8c75a7-06d2-482b-8ac0-624cadbb78ad
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: v1-34e83c93-4502-4a0d-8685-3f96285c1285
        namespace: shop
        resourceversion: "756"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-25T05:58:10Z"
    generation: 1
    name: v2
    namespace: shop
    resourceVersion: "761"
    uid: cdbb88d4-6015-421a-9482-c44cfe40cc53
  spec:
    InvokeStrategy:
      ExecutionStrategy:
        ExecutorType: poolmgr
        MaxScale: 0
        MinScale: 0
        SpecializationTimeout: 120
        TargetCPUPercent: 0
      StrategyType: execution
    concurrency: 500
    environment:
      name: node
      namespace: shop
    functionTimeout: 60
    idletimeout: 120
    package:
      packageref:
        name: v2-f02babec-d80e-4d93-a2ab-4bc42267f734
        namespace: shop
        resourceversion: "760"
    requestsPerPod: 1
    resources: {}
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:57:54Z"
    generation: 1
    name: 75b30835-35b9-424c-b9c1-8c4489c61683
    namespace: default
    resourceVersion: "675"
    uid: 901388cb-de8a-4eed-a0fa-de886b4076a5
  spec:
    createingress: false
    functionref:
      functionweights: null
      name: hello
      type: name
    host: ""
    ingressconfig:
      annotations: null
      host: ""
      path: ""
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /hello
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:12Z"
    generation: 1
    name: big
    namespace: shop
    resourceVersion: "766"
    uid: fa07179c-2986-40d4-b543-1a1b48634cbb
  spec:
    createingress: false
    functionref:
      functionweights: null
      name: big
      type: name
    host: ""
    ingressconfig:
      annotations: null
      host: '*'
      path: /big
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /big
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:13Z"
    generation: 1
    name: built
    namespace: shop
    resourceVersion: "772"
    uid: fa2226a0-2de4-476b-bfb9-37dd06f1adf9
  spec:
    createingress: false
    functionref:
      functionweights: null
      name: built
      type: name
    host: ""
    ingressconfig:
      annotations: null
      host: '*'
      path: /built
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /built
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:14Z"
    generation: 1
    name: secret
    namespace: shop
    resourceVersion: "774"
    uid: e31f60c6-4e4d-46f0-ae03-9c41a93e1692
  spec:
    createingress: false
    functionref:
      functionweights: null
      name: secret
      type: name
    host: ""
    ingressconfig:
      annotations: null
      host: '*'
      path: /secret
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /secret
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:15Z"
    generation: 1
    name: split
    namespace: shop
    resourceVersion: "776"
    uid: 9971aee1-4377-4c8d-a250-554edad24b33
  spec:
    createingress: false
    functionref:
      functionweights:
        v1: 100
        v2: 0
      name: ""
      type: function-weights
    host: ""
    ingressconfig:
      annotations: null
      host: '*'
      path: /split
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /split
- apiVersion: fission.io/v1
  kind: HTTPTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:11Z"
    generation: 1
    name: steady
    namespace: shop
    resourceVersion: "764"
    uid: e9edfa8d-55b7-49d9-a0c8-bc947d053617
  spec:
    createingress: false
    functionref:
      functionweights: null
      name: steady
      type: name
    host: ""
    ingressconfig:
      annotations: null
      host: '*'
      path: /steady
      tls: ""
    method: ""
    methods:
    - GET
    prefix: ""
    relativeurl: /steady
- apiVersion: fission.io/v1
  kind: TimeTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:17Z"
    generation: 1
    name: tick
    namespace: default
    resourceVersion: "781"
    uid: bdd49b74-2488-48f7-918e-6b072db6b16a
  spec:
    cron: '@every 10s'
    functionref:
      functionweights: null
      name: hello
      type: name
    method: POST
    subpath: /
- apiVersion: fission.io/v1
  kind: KubernetesWatchTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:18Z"
    generation: 1
    name: services
    namespace: shop
    resourceVersion: "782"
    uid: e9f33ea9-699a-4c86-a003-ebdc4b954c35
  spec:
    functionref:
      functionweights: null
      name: v1
      type: name
    namespace: shop
    type: service
- apiVersion: fission.io/v1
  kind: MessageQueueTrigger
  metadata:
    creationTimestamp: "2026-12-25T05:58:20Z"
    generation: 1
    name: orders
    namespace: shop
    resourceVersion: "797"
    uid: b3874241-3141-4d20-a858-24703b773f72
  spec:
    contentType: application/json
    cooldownPeriod: 300
    errorTopic: ""
    functionref:
      functionweights: null
      name: v1
      type: name
    maxReplicaCount: 100
    maxRetries: 0
    messageQueueType: kafka
    metadata: {}
    minReplicaCount: 0
    mqtkind: keda
    pollingInterval: 30
    topic: orders
- apiVersion: fission.io/v1
  kind: CanaryConfig
  metadata:
    creationTimestamp: "2026-12-25T05:58:16Z"
    generation: 1
    name: rollout
    namespace: shop
    resourceVersion: "778"
    uid: 3518234a-ecfa-4448-a948-d3b72c443d3d
  spec:
    duration: 5s
    failureType: status-code
    failurethreshold: 10
    newfunction: v2
    oldfunction: v1
    trigger: split
    weightincrement: 50
  status:
    status: pending
kind: List
metadata:
  resourceVersion: ""
