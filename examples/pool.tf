variable "team" {
  type = string
}

variable "max_pods" {
  default = 60
}

resource "azurerm_kubernetes_cluster_node_pool" "search" {
  name                  = "search"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_E4ds_v5"
  node_count            = 3
  max_pods              = var.max_pods

  node_labels = {
    team = var.team
  }
}
