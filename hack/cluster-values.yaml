# Lodge on hack/cluster, which has no registry to pull from.
domain: lodge.test
clusterCIDRs: [10.244.0.0/16, 10.96.0.0/16, 10.200.0.0/24]
runtimes:
  node: {image: "local/node-env:1", builder: "local/node-builder:1", native: true}
  python: {image: "local/python-env:1", builder: "local/python-builder:1", native: true}
  binary: {image: "local/binary-env:1", builder: "local/binary-builder:1", native: true}
  go: {image: "local/binary-env:1", builder: "local/go-builder:1", native: true}
console:
  createTenants: true
