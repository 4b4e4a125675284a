# In place of the scrape job in prometheus.yml. Debian's build of Prometheus cannot discover pods.
scrape_configs:
  # Prometheus' service account must be allowed to list and watch the pods of that namespace.
  - job_name: clgap-kubernetes
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [clgap]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: clgap;http
        action: keep
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: instance
