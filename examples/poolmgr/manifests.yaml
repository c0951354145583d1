# A function that is loaded into a spare pod on its first call.
apiVersion: fission.io/v1
kind: Environment
metadata:
  name: node
spec:
  version: 3
  poolsize: 1
  runtime:
    image: ghcr.io/fission/node-env
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: hello
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < hello.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoeyByZXF1ZXN0IH0pID0+ICh7CiAgc3RhdHVzOiAyMDAsCiAgYm9keTogYGhlbGxvLCAke3JlcXVlc3QucXVlcnkubmFtZSA/PyAid29ybGQifVxuYCwKfSk7Cg==
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: hello
spec:
  environment: {name: node}
  package:
    packageref: {name: hello}
  requestsPerPod: 10
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: hello
spec:
  relativeurl: /hello
  methods: [GET]
  functionref: {type: name, name: hello}
