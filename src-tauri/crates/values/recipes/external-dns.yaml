title: ExternalDNS
description: Keeps DNS records for Ingresses and Services
chart: external-dns
repo: https://kubernetes-sigs.github.io/external-dns
version: 1.21.1
release: external-dns
namespace: external-dns
clouds: [eks, aks, gke]
eksAddOn: external-dns
account:
  name: external-dns
  words: [external-dns]
  at: /serviceAccount
  podLabels: /podLabels
  isNeeded: true
steps:
  - label: Owner of the records
    values: { txtOwnerId: "${cluster:name}" }
  - label: Region
    clouds: [eks]
    values: { env: [{ name: AWS_DEFAULT_REGION, value: "${cluster:location}" }] }
  - label: DNS zone
    clouds: [eks]
    find: { kinds: [aws_route53_zone], unless: { private_zone: true, vpc: true } }
    values: { domainFilters: ["${tf:found.name}"] }
  - label: Provider
    clouds: [aks]
    values: { provider: { name: azure } }
  # The Azure provider reads these only from a file. The workload identity brings the tenant and the client.
  - label: DNS zone
    clouds: [aks]
    find: { kinds: [azurerm_dns_zone] }
    values:
      domainFilters: ["${tf:found.name}"]
      secretConfiguration:
        enabled: true
        mountPath: /etc/kubernetes
        data:
          azure.json: >-
            {"subscriptionId": "<subscription>", "resourceGroup": "${tf:found.resource_group_name}",
            "useWorkloadIdentityExtension": true}
  - label: Provider
    clouds: [gke]
    values: { provider: { name: google } }
  - label: DNS zone
    clouds: [gke]
    find: { kinds: [google_dns_managed_zone], unless: { visibility: private } }
    values:
      domainFilters: ["${tf:found.dns_name}"]
      extraArgs: ["--google-project=${tf:found.project}"]
