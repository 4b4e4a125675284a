# The duty cycle covers 10 seconds, so a slower scrape misses some time.
global:
  scrape_interval: 10s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: clgap
    static_configs:
      - targets: ["127.0.0.1:9744"]
