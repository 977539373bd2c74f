# Example Prometheus rules. They expect one scrape job, named parley, for all of a desk's replicas.
groups:
  - name: parley
    rules:
      - alert: ParleyDown
        expr: up{job="parley"} == 0 or absent(up{job="parley"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot be scraped.
          description: Read its log. If no replica runs, what is asked for longer than catch_up is never answered.

      - alert: ParleyDatabaseDown
        expr: parley_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database."
          description: It sends nothing meanwhile, and catches up unaided afterwards.

      - alert: ParleyNoWriter
        expr: max by (job) (parley_writer_active) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica holds the writer's lease, so nothing is sent.
          description: A takeover should need 10 s at most. Check the database, and that no pooler stands before it.

      - alert: ParleyConnectionDown
        expr: parley_connection_up == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} hears nothing from {{ $labels.connection }}."
          description: Read its log, and run `parley doctor`.

      - alert: ParleyNoVerifiedInternalChannel
        expr: max by (job) (parley_internal_channel_verified) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No internal channel can be verified, so operators see no cards or notices.
          description: Run `parley doctor`. Meanwhile `parley drafts list` shows what waits.

      - alert: ParleyUnknownDeliveries
        expr: max by (job) (parley_deliveries_unknown) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Messages that may or may not have been posted: {{ $value }}."
          description: An operator must look in the channel, then resend or close each.

      # This is time on the clock, weekends included.
      - alert: ParleyDraftWaiting
        expr: max by (job) (parley_oldest_draft_age_seconds) > 24 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The oldest draft has waited {{ $value | humanizeDuration }}."
          description: The supplier has heard nothing. Run `parley drafts list`.

      - alert: ParleyModelFailing
        expr: sum by (job) (increase(parley_model_failures_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: The model keeps giving no usable answer.
          description: Run `parley doctor`.
