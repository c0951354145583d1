# A Prometheus rule file. It alerts on what is the operator's to mend, not on a tenant's broken code.
groups:
  - name: lodge
    rules:
      - alert: LodgeNoRouter
        expr: absent(lodge_server_ready{server="router"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No router is ready.
          description: No function can be called. Run `lodge doctor`.
      - alert: LodgeNoLeader
        expr: absent(lodge_executor_leader == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No executor leads.
          description: Warm functions answer, but no pod, tenant, build or timer starts. Run `lodge doctor`.
      - alert: LodgeNoStorage
        expr: absent(lodge_server_ready{server="storage"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Storage is not ready.
          description: Uploads, builds and cold starts from stored archives fail. Run `lodge doctor`.
      - alert: LodgeServerNotReady
        expr: lodge_server_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A server stays unready.
          description: The {{ $labels.server }} at {{ $labels.instance }} gives the cause in its log and at /readyz.
      - alert: LodgeRouterDisconnected
        expr: lodge_router_executor_connected == 0 and on () lodge_executor_leader == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A router cannot reach the leading executor.
          description: The router at {{ $labels.instance }} gets no new pods. Check that it may reach port 8891 of the executors.
      - alert: LodgeCallsUnserved
        expr: sum by (reason) (rate(lodge_router_problems_total{reason=~"ExecutorUnavailable|RouterUnavailable"}[5m])) > 0.1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Calls fail through a fault of the platform.
          description: Routers answer with {{ $labels.reason }}. Their logs have the detail.
      - alert: LodgeTenantsNotOnboarded
        expr: max by (state) (lodge_tenants{state=~"failed|onboarding"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tenants cannot serve.
          description: "{{ $value }} are in the state {{ $labels.state }}. `lodge tenant list` gives the reasons."
      - alert: LodgeColdStartsSlow
        expr: histogram_quantile(0.5, sum by (le) (rate(lodge_cold_start_seconds_bucket[15m]))) > 10
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most cold starts take over 10 seconds.
          description: Look for Pending pods and slow image pulls, and compare the spare pods with executor.spareBudget.
      - alert: LodgeExecutorBacklog
        expr: sum by (name) (workqueue_depth and on (instance) lodge_executor_leader == 1) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The executor does not keep up.
          description: "{{ $value }} objects wait in the queue {{ $labels.name }}. Check its CPU and the API server's latency."
      - alert: LodgeBuildsQueued
        expr: max(lodge_builds_queued) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Builds have been queueing for an hour.
          description: Raise executor.maxBuilds if the cluster has room.
      - alert: LodgeStorageFailing
        expr: sum by (reason) (increase(lodge_storage_errors_total{reason=~"StorageFull|StorageFailed"}[15m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Storage has failed requests.
          description: It answered with {{ $labels.reason }}. Check the volume's free space and storage's log.
      - alert: LodgeDatabaseUnusable
        expr: max by (state) (lodge_database_state{state=~"away|too_new"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Storage cannot use its database.
          description: Its state is {{ $labels.state }}, so asynchronous calls, topics and log history are refused. Run `lodge doctor`.
      - alert: LodgeDatabaseFull
        expr: max(max_over_time(lodge_database_state{state="full"}[10m])) == 1
        labels: {severity: critical}
        annotations:
          summary: Storage's database is full.
          description: New asynchronous calls get 507. Enlarge storage's volume, or PostgreSQL's disk.
      - alert: LodgeQueueBehind
        expr: histogram_quantile(0.5, sum by (le) (rate(lodge_queue_wait_seconds_bucket[15m]))) > 60
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most asynchronous calls start over a minute late.
          description: See lodge_queue_overdue_seconds by tenant. If one is behind, its limits are the cause; if all are, check storage's CPU and its way to the routers.
      - alert: LodgeQueueFailing
        expr: sum(rate(lodge_queue_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The database keeps failing the delivery of queued calls.
          description: Calls are kept, but start late or twice. Storage's log has the cause.
      - alert: LodgeVolumeFilling
        expr: lodge_storage_volume_free_bytes / lodge_storage_volume_bytes < 0.15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Storage's volume is nearly full.
          description: "{{ $value | humanizePercentage }} is free. Uploads will be refused first, and then asynchronous calls. Enlarge it."
      # Tenants' own mistakes stay in their status for good, so it is a rise that counts, or a majority.
      - alert: LodgeManyTenantsFailing
        expr: >-
          max by (reason) (lodge_tenants_affected) - min_over_time(max by (reason) (lodge_tenants_affected)[6h:5m]) >= 3
          or max by (reason) (lodge_tenants_affected) > scalar(max(lodge_tenants{state="ready"})) / 2
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: Many tenants' pods fail for the same reason.
          description: "{{ $value }} tenants have {{ $labels.reason }}. Check the nodes' room, the registry, storage and admission policies."
      - alert: LodgeSharedSparesEmpty
        expr: max by (plan, image) (lodge_shared_spares) == 0 and max by (plan, image) (lodge_shared_spares_target) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A shared pool has no spare.
          description: Cold starts on {{ $labels.image }} wait for a new pod. `kubectl get tenantplan {{ $labels.plan }} -o yaml` gives the cause.
      - alert: LodgeSharedSparesShort
        expr: sum(rate(lodge_shared_spare_requests_total{outcome="empty"}[15m])) / sum(rate(lodge_shared_spare_requests_total[15m])) > 0.5
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Most cold starts find no shared spare.
          description: Raise executor.sharedSpares and executor.sharedSpareBudget if the cluster has room.
      - alert: LodgeConnectorsFailing
        expr: max(lodge_connectors_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Connectors cannot run.
          description: "{{ $value }} tenants consume no messages from their brokers. `kubectl get messagequeuetriggers -A` gives the reasons."
