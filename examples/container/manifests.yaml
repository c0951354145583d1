# Any image that serves HTTP on one port. Its Secrets and ConfigMaps become environment variables.
apiVersion: v1
kind: ConfigMap
metadata:
  name: motto
data:
  MOTTO: room for everyone
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: motto
spec:
  configmaps: [{name: motto}]
  InvokeStrategy:
    ExecutionStrategy: {ExecutorType: container, MinScale: 0, MaxScale: 1}
  podspec:
    containers:
      - name: motto
        # Used here only for the node in it.
        image: ghcr.io/fission/node-env
        command:
          - node
          - --eval
          - |
            // In lodge-dev all pods share 127.0.0.1, and LODGE_PORTS says which port to use.
            const moved = process.env.LODGE_PORTS?.match(/\b3000=(\d+)/);
            require("http")
              .createServer((request, response) => response.end(process.env.MOTTO + "\n"))
              .listen(moved ? { host: "127.0.0.1", port: moved[1] } : 3000);
            process.on("SIGTERM", () => process.exit());
        ports: [{containerPort: 3000}]
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: motto
spec:
  relativeurl: /motto
  methods: [GET]
  functionref: {type: name, name: motto}
