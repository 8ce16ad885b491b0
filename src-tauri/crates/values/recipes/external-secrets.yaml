title: External Secrets
description: Copies secrets from the cloud's vault into the cluster
chart: external-secrets
repo: https://charts.external-secrets.io
version: 2.9.0
release: external-secrets
namespace: external-secrets
clouds: [eks, aks, gke, other]
account:
  name: external-secrets
  words: [external-secrets]
  at: /serviceAccount
  podLabels: /podLabels
