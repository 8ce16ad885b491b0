title: Argo CD
description: Keeps the cluster in step with Git
chart: argo-cd
repo: https://argoproj.github.io/argo-helm
version: 10.1.1
release: argocd
namespace: argocd
clouds: [eks, aks, gke, other]
steps:
  - label: DNS zone
    clouds: [eks, aks]
    find: { kinds: [aws_route53_zone, azurerm_dns_zone], unless: { private_zone: true, vpc: true } }
    values: { global: { domain: "argocd.${tf:found.name}" } }
  - label: DNS zone
    clouds: [gke]
    find: { kinds: [google_dns_managed_zone], unless: { visibility: private }, trimDot: true }
    values: { global: { domain: "argocd.${tf:found.dns_name}" } }
