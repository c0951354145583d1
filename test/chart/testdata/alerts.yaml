# Scenarios for "promtool test rules".
rule_files:
  - ../../../charts/lodge/monitoring/alerts.yaml
  - ../../../charts/lodge/monitoring/console-alerts.yaml
tests:
  - name: an hour of each fault over many tenants, and its end
    interval: 1m
    input_series:
      - {series: 'lodge_tenants{state="ready"}', values: 1000x200}
      - {series: 'lodge_tenants_affected{reason="Unschedulable", instance="a"}', values: 2x30 40x60 2x30}
      - {series: 'lodge_tenants_affected{reason="ImagePullFailed", instance="a"}', values: 2x30 40x60 2x30}
      - {series: 'lodge_tenants_affected{reason="DownloadFailed", instance="a"}', values: 2x30 40x60 2x30}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeManyTenantsFailing", alertstate="firing"})', eval_time: 45m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeManyTenantsFailing", alertstate="firing"})', eval_time: 90m, exp_samples: [{value: 3}]}
      - {expr: 'count(ALERTS{alertname="LodgeManyTenantsFailing", alertstate="firing"})', eval_time: 100m, exp_samples: []}
  - name: tenants' old mistakes, one more, and a new leader
    interval: 1m
    input_series:
      - {series: 'lodge_tenants{state="ready"}', values: 1000x200}
      - {series: 'lodge_tenants_affected{reason="ImagePullFailed", instance="a"}', values: 20x30 21x30 stale}
      - {series: 'lodge_tenants_affected{reason="ImagePullFailed", instance="b"}', values: _x63 21x60}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeManyTenantsFailing", alertstate="firing"})', eval_time: 120m, exp_samples: []}
  - name: most tenants of a small install
    interval: 1m
    input_series:
      - {series: 'lodge_tenants{state="ready"}', values: 3x60}
      - {series: 'lodge_tenants_affected{reason="PodRefused", instance="a"}', values: 2x60}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeManyTenantsFailing", alertstate="firing"})', eval_time: 40m, exp_samples: [{value: 1}]}
  - name: a volume fills
    interval: 1m
    input_series:
      - {series: 'lodge_storage_volume_bytes', values: 100x60}
      - {series: 'lodge_storage_volume_free_bytes', values: 50x30 12x30}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeVolumeFilling", alertstate="firing"})', eval_time: 30m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeVolumeFilling", alertstate="firing"})', eval_time: 50m, exp_samples: [{value: 1}]}
  - name: one pool is empty, one is served, and one is to be empty
    interval: 1m
    input_series:
      - {series: 'lodge_shared_spares{plan="free", image="a"}', values: 0x90}
      - {series: 'lodge_shared_spares_target{plan="free", image="a"}', values: 4x90}
      - {series: 'lodge_shared_spares{plan="free", image="b"}', values: 1x90}
      - {series: 'lodge_shared_spares_target{plan="free", image="b"}', values: 4x90}
      - {series: 'lodge_shared_spares{plan="free", image="c"}', values: 0x90}
      - {series: 'lodge_shared_spares_target{plan="free", image="c"}', values: 0x90}
      - {series: 'lodge_shared_spare_requests_total{outcome="empty"}', values: 0+3x90}
      - {series: 'lodge_shared_spare_requests_total{outcome="taken"}', values: 0+1x90}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeSharedSparesEmpty", alertstate="firing"})', eval_time: 20m, exp_samples: [{value: 1}]}
      - {expr: 'count(ALERTS{alertname="LodgeSharedSparesShort", alertstate="firing"})', eval_time: 80m, exp_samples: [{value: 1}]}
  - name: a connector fails
    interval: 1m
    input_series:
      - {series: 'lodge_connectors_failing', values: 0x20 1x20}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeConnectorsFailing", alertstate="firing"})', eval_time: 20m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeConnectorsFailing", alertstate="firing"})', eval_time: 40m, exp_samples: [{value: 1}]}
  - name: the database is away, and the queue fails
    interval: 1m
    input_series:
      - {series: 'lodge_database_state{state="away"}', values: 0x20 1x20}
      - {series: 'lodge_queue_errors_total', values: 0x20 1+1x20}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeDatabaseUnusable", alertstate="firing"})', eval_time: 20m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeDatabaseUnusable", alertstate="firing"})', eval_time: 40m, exp_samples: [{value: 1}]}
      - {expr: 'count(ALERTS{alertname="LodgeQueueFailing", alertstate="firing"})', eval_time: 40m, exp_samples: [{value: 1}]}
  - name: the console fails, and then goes
    interval: 1m
    input_series:
      - {series: 'lodge_server_ready{server="console"}', values: 1x60 0x20}
      - {series: 'lodge_console_requests_total{code="200"}', values: 0+10x60}
      - {series: 'lodge_console_requests_total{code="503"}', values: 0+1x30 40+10x30}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="LodgeConsoleFailing", alertstate="firing"})', eval_time: 30m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeConsoleFailing", alertstate="firing"})', eval_time: 60m, exp_samples: [{value: 1}]}
      - {expr: 'count(ALERTS{alertname="LodgeNoConsole", alertstate="firing"})', eval_time: 60m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="LodgeNoConsole", alertstate="firing"})', eval_time: 70m, exp_samples: [{value: 1}]}
