# A function that hears of each change to Services with the label app=demo.
apiVersion: fission.io/v1
kind: KubernetesWatchTrigger
metadata:
  name: services
spec:
  # Empty is the trigger's own, the only one that it may watch.
  namespace: ""
  type: service
  labelselector: {app: demo}
  functionref: {type: name, name: notice}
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
  name: notice
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < notice.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoeyByZXF1ZXN0IH0pID0+IHsKICBjb25zb2xlLmxvZyhyZXF1ZXN0LmhlYWRlcnNbIngta3ViZXJuZXRlcy1ldmVudC10eXBlIl0sIHJlcXVlc3QuYm9keS5tZXRhZGF0YS5uYW1lKTsKICByZXR1cm4geyBzdGF0dXM6IDIwMCB9Owp9Owo=
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: notice
spec:
  environment: {name: node}
  package:
    packageref: {name: notice}
