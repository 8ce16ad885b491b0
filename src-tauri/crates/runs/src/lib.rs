//! Runs the user's Terraform so that nothing Fitout does can damage a run.
