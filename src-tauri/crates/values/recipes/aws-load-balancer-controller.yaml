title: AWS Load Balancer Controller
description: Makes load balancers for Ingresses, Gateways and Services
chart: aws-load-balancer-controller
repo: https://aws.github.io/eks-charts
version: 3.5.0
release: aws-load-balancer-controller
namespace: kube-system
clouds: [eks]
account:
  name: aws-load-balancer-controller
  words: [load-balancer-controller, lb-controller, alb-ingress, aws-lbc]
  at: /serviceAccount
  isNeeded: true
steps:
  - label: Cluster name
    values: { clusterName: "${cluster:name}" }
  # Pods can seldom reach instance metadata, so the controller cannot find these two by itself.
  - label: Region
    values: { region: "${cluster:location}" }
  - label: VPC
    values: { vpcId: "${tf:cluster.vpc_config[0].vpc_id}" }
