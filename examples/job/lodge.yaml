# yaml-language-server: $schema=../../docs/lodge.schema.json
name: job

functions:
  # A call is answered 202 at once, and tried up to five times within an hour.
  invoice:
    source: invoice.js
    routes:
      - path: /invoices/{order}
        methods: [POST]
        mode: async
    attempts: 5
    maxAge: 1h
    onFailure: alert

  alert:
    source: alert.js
