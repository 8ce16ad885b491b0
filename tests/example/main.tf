# Stands in for a workspace that builds a cloud cluster. It needs no provider and no account: the
# cluster is the lab, and the workspace hands out its kubeconfig as a cluster module would.

terraform {
  required_version = ">= 1.4"
}

locals {
  lab = yamldecode(file(var.lab_kubeconfig))
}

resource "terraform_data" "cluster" {
  input = {
    name   = var.name
    server = coalesce(var.server, local.lab.clusters[0].cluster.server)
  }
}
