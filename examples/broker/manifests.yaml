# A function that is called for each message on a NATS JetStream subject.
# The server needs a stream for it: nats stream add shop --subjects 'shop.>' --defaults
apiVersion: fission.io/v1
kind: MessageQueueTrigger
metadata:
  name: orders
spec:
  messageQueueType: nats-jetstream
  topic: shop.orders
  respTopic: shop.receipts
  errorTopic: shop.rejects
  maxRetries: 2
  contentType: application/json
  metadata:
    natsServer: nats://nats:4222
    stream: shop
    consumer: receipts
  functionref: {type: name, name: receipt}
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
  name: receipt
spec:
  environment: {name: node}
  deployment:
    type: literal
    # base64 < receipt.js
    literal: Ly8gVGhlIGFuc3dlciBnb2VzIHRvIHRoZSByZXNwb25zZSB0b3BpYy4gQWZ0ZXIgYSBzdGF0dXMgb2YgNDAwIG9yIG1vcmUsIHRoZSBlcnJvciB0b3BpYyBoZWFycyBvZiB0aGUgbWVzc2FnZS4KbW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoeyByZXF1ZXN0IH0pID0+IHsKICBjb25zdCB7IGlkLCBpdGVtcyB9ID0gcmVxdWVzdC5ib2R5OwogIGlmICghQXJyYXkuaXNBcnJheShpdGVtcykpIHsKICAgIHJldHVybiB7IHN0YXR1czogNDIyLCBib2R5OiBgb3JkZXIgJHtpZH0gaGFzIG5vIGl0ZW1zYCB9OwogIH0KICByZXR1cm4geyBzdGF0dXM6IDIwMCwgYm9keTogeyBvcmRlcjogaWQsIHRvdGFsOiBpdGVtcy5yZWR1Y2UoKHN1bSwgaXRlbSkgPT4gc3VtICsgaXRlbS5jZW50cywgMCkgfSB9Owp9Owo=
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: receipt
spec:
  environment: {name: node}
  package:
    packageref: {name: receipt}
