title: Metrics Server
description: Serves CPU and memory use to autoscalers and kubectl top
chart: metrics-server
repo: https://kubernetes-sigs.github.io/metrics-server
version: 3.13.1
release: metrics-server
namespace: kube-system
clouds: [eks]
eksAddOn: metrics-server
