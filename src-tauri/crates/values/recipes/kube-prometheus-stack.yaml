title: Prometheus stack
description: Metrics, alerts and Grafana dashboards
chart: kube-prometheus-stack
repo: https://prometheus-community.github.io/helm-charts
version: 88.5.3
release: kube-prometheus-stack
namespace: monitoring
clouds: [eks, aks, gke, other]
account:
  name: kube-prometheus-stack-prometheus
  words: [prometheus, amp-ingest]
  at: /prometheus/serviceAccount
  podLabels: /prometheus/prometheusSpec/podMetadata/labels
steps:
  - label: Cluster name
    values: { prometheus: { prometheusSpec: { externalLabels: { cluster: "${cluster:name}" } } } }
  # A managed control plane cannot be scraped, so these would only raise alerts.
  - label: Control plane
    clouds: [eks, aks, gke]
    values:
      kubeControllerManager: { enabled: false }
      kubeScheduler: { enabled: false }
      kubeEtcd: { enabled: false }
  - label: Managed Prometheus workspace
    clouds: [eks]
    find: { kinds: [aws_prometheus_workspace] }
    values:
      prometheus:
        prometheusSpec:
          remoteWrite:
            - url: ${tf:found.prometheus_endpoint}api/v1/remote_write
              sigv4: { region: "${cluster:location}" }
