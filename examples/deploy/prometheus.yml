# Prometheus keeps the exemplars with --enable-feature=exemplar-storage.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: latecc
    scrape_interval: 15s
    # The headless service of deployment.yaml has an address for each pod.
    dns_sd_configs:
      - {names: [app-latecc.default.svc.cluster.local], type: A, port: 7070}
