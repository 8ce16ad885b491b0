title: cert-manager
description: Issues and renews TLS certificates
chart: cert-manager
repo: https://charts.jetstack.io
version: v1.21.1
release: cert-manager
namespace: cert-manager
clouds: [eks, aks, gke, other]
eksAddOn: cert-manager
account:
  name: cert-manager
  words: [cert-manager]
  at: /serviceAccount
  podLabels: /podLabels
steps:
  - label: CRDs
    values: { crds: { enabled: true } }
  # Autopilot lets nobody write to kube-system.
  - label: Leader election
    clouds: [gke]
    when: { enable_autopilot: true }
    values: { global: { leaderElection: { namespace: cert-manager } } }
