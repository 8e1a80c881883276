//! OKE against what its makers published.
