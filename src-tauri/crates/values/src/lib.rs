//! A chart's settings as a form, and values bound to Terraform.
