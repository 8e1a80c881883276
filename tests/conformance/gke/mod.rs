//! GKE against what its makers published.
