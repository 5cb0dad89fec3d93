telemetry:
  enabled: false

nux:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 2

run_queue:
  dequeue_interval_seconds: 1

run_monitoring:
  enabled: true

# A run that died is retried, and resumes from the files. One that failed is not.
run_retries:
  enabled: true
  max_retries: 2
  retry_on_asset_or_op_failure: false

python_logs:
  managed_python_loggers: [anes_platform]
  python_log_level: INFO

# Capturing the terminal would break progress bars; the product's log is in each run's events.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
