//! Reads Terraform configuration, and finds the mistakes that break a bootstrap.
