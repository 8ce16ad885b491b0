title: Karpenter
description: Starts the nodes that waiting pods need
chart: karpenter
repo: oci://public.ecr.aws/karpenter
version: 1.14.1
release: karpenter
namespace: kube-system
clouds: [eks]
account:
  name: karpenter
  words: [karpenter]
  at: /serviceAccount
  isNeeded: true
steps:
  - label: Cluster name
    values: { settings: { clusterName: "${cluster:name}" } }
  - label: Endpoint
    values: { settings: { clusterEndpoint: "${cluster:server}" } }
  - label: Interruption queue
    find: { kinds: [aws_sqs_queue], words: [karpenter, interruption] }
    values: { settings: { interruptionQueue: "${tf:found.name}" } }
