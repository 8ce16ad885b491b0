title: Traefik
description: Routes Ingress and Gateway traffic
chart: traefik
repo: https://traefik.github.io/charts
version: 41.3.0
release: traefik
namespace: traefik
clouds: [eks, aks, gke, other]
steps:
  - label: Static IP
    clouds: [aks]
    find: { kinds: [azurerm_public_ip], unless: { allocation_method: Dynamic }, unused: true }
    values:
      service:
        annotations:
          service.beta.kubernetes.io/azure-pip-name: ${tf:found.name}
          service.beta.kubernetes.io/azure-load-balancer-resource-group: ${tf:found.resource_group_name}
  # A Service takes a regional address, never a global one.
  - label: Static IP
    clouds: [gke]
    find: { kinds: [google_compute_address], unless: { address_type: INTERNAL }, unused: true }
    values: { service: { spec: { loadBalancerIP: "${tf:found.address}" } } }
  - label: Elastic IPs, one for each public subnet
    clouds: [eks]
    find: { kinds: [aws_eip], unused: true, together: true }
    values:
      service:
        annotations:
          service.beta.kubernetes.io/aws-load-balancer-eip-allocations: ${tf:found.id}
          service.beta.kubernetes.io/aws-load-balancer-type: external
          service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip
          service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
