title: EBS CSI driver
description: Gives PersistentVolumeClaims their EBS volumes
chart: aws-ebs-csi-driver
repo: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
version: 2.64.0
release: aws-ebs-csi-driver
namespace: kube-system
clouds: [eks]
eksAddOn: aws-ebs-csi-driver
account:
  name: ebs-csi-controller-sa
  words: [ebs-csi]
  at: /controller/serviceAccount
  isNeeded: true
steps:
  - label: Cluster name
    values: { controller: { k8sTagClusterId: "${cluster:name}" } }
  - label: Region
    values: { controller: { region: "${cluster:location}" } }
  # A new EKS cluster has no default class, so a claim that names none would wait for ever.
  - label: Default storage class
    values: { defaultStorageClass: { enabled: true } }
