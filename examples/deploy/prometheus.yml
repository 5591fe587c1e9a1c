# Prometheus keeps the exemplars with --enable-feature=exemplar-storage.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: latecc
    scrape_interval: 15s
    kubernetes_sd_configs:
      - role: pod
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: latecc, action: keep}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
