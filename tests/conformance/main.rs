//! Checks against recordings, published schemas and outside tools. Needs `../shared`.
