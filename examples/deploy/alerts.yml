groups:
  - name: latecc
    rules:
      - alert: SlowRoute
        expr: histogram_quantile(0.99, sum by (function, route, le) (rate(latecc_call_duration_seconds_bucket{route!=""}[5m]))) > 0.25
        for: 5m
        annotations:
          summary: "The p99 of {{ $labels.function }} for {{ $labels.route }} is {{ $value | humanizeDuration }}."
          description: "Give the replicas' URLs to latecc report -history."
