variable "lab_kubeconfig" {
  description = "Path of the lab's kubeconfig. Inside the lab, TF_VAR_lab_kubeconfig sets it."
  type        = string
}

variable "name" {
  description = "Name of the cluster and of its context."
  type        = string
  default     = "harbour"
}

variable "server" {
  description = "An endpoint to give out in place of the lab's."
  type        = string
  default     = null
}
