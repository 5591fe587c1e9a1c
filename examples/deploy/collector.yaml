# Start the collector with --feature-gates=service.profilesSupport.
receivers:
  otlp:
    protocols:
      grpc: {endpoint: "0.0.0.0:4317"}
      http: {endpoint: "0.0.0.0:4318"}

exporters:
  # Put your backend's exporter here.
  debug: {}

service:
  pipelines:
    profiles:
      receivers: [otlp]
      exporters: [debug]
