# A route with an Ingress of its own, on the tenant's host.
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: welcome
spec:
  relativeurl: /welcome
  methods: [GET]
  functionref: {type: name, name: welcome}
  createingress: true
  # For a custom domain, which the operator has put in the Namespace's lodge.dev/hosts:
  # ingressconfig: {host: www.acme.example, path: /welcome, tls: acme.www}
---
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
  name: welcome
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < welcome.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogIndlbGNvbWVcbiIgfSk7Cg==
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: welcome
spec:
  environment: {name: node}
  package:
    packageref: {name: welcome}
