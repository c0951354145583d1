# A function that is called every five seconds.
apiVersion: fission.io/v1
kind: TimeTrigger
metadata:
  name: tick
spec:
  # Six fields start with seconds. With five, "CRON_TZ=Europe/Paris 0 9 * * MON" is Monday at nine.
  cron: "*/5 * * * * *"
  functionref: {type: name, name: tick}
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
  name: tick
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < tick.js
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoeyByZXF1ZXN0IH0pID0+IHsKICBjb25zb2xlLmxvZyhgdGljayBmb3IgJHtyZXF1ZXN0LmhlYWRlcnNbIngtbG9kZ2UtdGltZXItc2xvdCJdfWApOwogIHJldHVybiB7IHN0YXR1czogMjAwIH07Cn07Cg==
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: tick
spec:
  environment: {name: node}
  package:
    packageref: {name: tick}
