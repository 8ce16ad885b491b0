title: Cluster Autoscaler
description: Resizes node groups to fit the pods
chart: cluster-autoscaler
repo: https://kubernetes.github.io/autoscaler
version: 9.59.0
release: cluster-autoscaler
namespace: kube-system
clouds: [eks]
account:
  name: cluster-autoscaler
  words: [cluster-autoscaler]
  at: /rbac/serviceAccount
  isNeeded: true
steps:
  - label: Cluster name
    values: { autoDiscovery: { clusterName: "${cluster:name}" } }
  - label: Region
    values: { awsRegion: "${cluster:location}" }
  # Each minor version of the autoscaler is made for that of Kubernetes.
  - label: Kubernetes version
    values: { image: { tag: "v${cluster:version}.0" } }
