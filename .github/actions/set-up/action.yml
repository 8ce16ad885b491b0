name: Set up
description: Rust, Node and micromamba. xtask installs the rest.

runs:
  using: composite
  steps:
    - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      shell: bash
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
    - uses: Swatinem/rust-cache@v2
