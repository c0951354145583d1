# yaml-language-server: $schema=../../docs/lodge.schema.json
name: shop

defaults:
  callTimeout: 20s
  variableFiles: [shop.env]

functions:
  items:
    source: shop
    entry: items.list
    routes:
      - path: /items
        methods: [GET]
        cors:
          origins: [https://shop.example]

  # It has the same source, which is uploaded and built once. Without a route, only its schedule calls it.
  report:
    source: shop
    entry: items.report
    schedules:
      - "0 3 * * *"

  status:
    source: status/main.py
    routes:
      - /status

stages:
  # Beside the others in the same tenant: items-staging at /staging/items, and so on.
  staging:
    defaults:
      variables:
        SHOP_NAME: Test shop
    functions:
      report:
        schedules: []
