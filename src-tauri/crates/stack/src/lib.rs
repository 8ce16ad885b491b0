//! Reads fitout.yaml, orders its steps and exports them.
