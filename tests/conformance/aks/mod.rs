//! AKS against what its makers published.
