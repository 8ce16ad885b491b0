locals {
  cluster = terraform_data.cluster.output
}

output "kubeconfig" {
  description = "A kubeconfig for the cluster."
  sensitive   = true
  value = yamlencode({
    apiVersion      = "v1"
    kind            = "Config"
    current-context = local.cluster.name
    clusters = [{
      name    = local.cluster.name
      cluster = merge(local.lab.clusters[0].cluster, { server = local.cluster.server })
    }]
    users = [{
      name = local.cluster.name
      user = local.lab.users[0].user
    }]
    contexts = [{
      name    = local.cluster.name
      context = { cluster = local.cluster.name, user = local.cluster.name }
    }]
  })
}
