# A Prometheus rule file for an install that has the console.
groups:
  - name: lodge-console
    rules:
      - alert: LodgeNoConsole
        expr: absent(lodge_server_ready{server="console"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The console is not ready.
          description: Functions answer, but customers with a token can neither deploy nor sign in. Run `lodge doctor`.
      - alert: LodgeConsoleFailing
        expr: sum(rate(lodge_console_requests_total{code=~"500|503"}[5m])) / sum(rate(lodge_console_requests_total[5m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The management API fails over a quarter of its requests.
          description: The console's log has the causes. Check storage, its database and the API server.
