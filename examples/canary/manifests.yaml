# Calls to /shop move from shop-v1 to shop-v2, as long as at most 10% of its calls fail.
apiVersion: fission.io/v1
kind: CanaryConfig
metadata:
  name: shop
spec:
  trigger: shop
  oldfunction: shop-v1
  newfunction: shop-v2
  weightincrement: 50
  duration: 5s
  failurethreshold: 10
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: shop
spec:
  relativeurl: /shop
  methods: [GET]
  functionref:
    type: function-weights
    functionweights: {shop-v1: 100, shop-v2: 0}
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
  name: shop-v1
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < v1.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogInZlcnNpb24gMVxuIiB9KTsK
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: shop-v1
spec:
  environment: {name: node}
  package:
    packageref: {name: shop-v1}
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: shop-v2
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < v2.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogInZlcnNpb24gMlxuIiB9KTsK
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: shop-v2
spec:
  environment: {name: node}
  package:
    packageref: {name: shop-v2}
