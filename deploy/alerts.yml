# Prometheus rules for tracebridge's /metrics.
groups:
  - name: tracebridge
    rules:
      - alert: TracebridgePartDown
        expr: tracebridge_up == 0
        for: 5m
        annotations:
          summary: "tracebridge cannot reach its {{ $labels.part }}"
      - alert: TracebridgeNoWorker
        expr: max by (queue) (tracebridge_workers) == 0
        for: 5m
        annotations:
          summary: "No worker serves the {{ $labels.queue }} queue"
      - alert: TracebridgeEventsLate
        expr: max(tracebridge_queue_delay_seconds{queue="live"}) > 300
        for: 5m
        annotations:
          summary: Events wait for over five minutes. Add a live worker.
      - alert: TracebridgeJobsParked
        expr: max(tracebridge_jobs{state="parked"}) > 0
        annotations:
          summary: Jobs are parked. `tracebridge jobs` lists the causes.
      - alert: TracebridgeDeliveriesRefused
        # Anyone can cause a 401, so it only counts when nothing is accepted.
        expr: >
          sum(rate(tracebridge_http_requests_total{route="/webhook", status=~"401|5.."}[30m])) > 0
          unless sum(rate(tracebridge_http_requests_total{route="/webhook", status=~"2.."}[30m])) > 0
        for: 15m
        annotations:
          summary: Every delivery is refused. Run `tracebridge doctor`.
