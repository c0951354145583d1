# A function with a Deployment of its own, which scales from 0 to 3 pods.
apiVersion: fission.io/v1
kind: Environment
metadata:
  name: python
spec:
  version: 3
  runtime:
    image: ghcr.io/fission/python-env
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: count
spec:
  environment: {name: python}
  deployment:
    type: literal
    # base64 < main.py
    literal: ZnJvbSBmbGFzayBpbXBvcnQgcmVxdWVzdAoKCmRlZiBtYWluKCkgLT4gZGljdFtzdHIsIGludF06CiAgICByZXR1cm4geyJ3b3JkcyI6IGxlbihyZXF1ZXN0LmdldF9kYXRhKGFzX3RleHQ9VHJ1ZSkuc3BsaXQoKSl9Cg==
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: count
spec:
  environment: {name: python}
  package:
    packageref: {name: count}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  InvokeStrategy:
    ExecutionStrategy: {ExecutorType: newdeploy, MinScale: 0, MaxScale: 3, TargetCPUPercent: 80}
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: count
spec:
  relativeurl: /count
  methods: [POST]
  functionref: {type: name, name: count}
