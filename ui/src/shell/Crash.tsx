import { Component, type ReactNode } from "react";
import { toProblem } from "../backend/problem";
import { Failed } from "../components/Placeholder";
import type { Problem } from "../wire";
import { navigate } from "./route";
import styles from "./Shell.module.css";

/** Without this, a bug in one view would leave a blank window. */
export class Crash extends Component<{ children: ReactNode }, { problem?: Problem }> {
  state: { problem?: Problem } = {};

  static getDerivedStateFromError(error: unknown) {
    return { problem: toProblem(error) };
  }

  recover = () => {
    navigate({ at: "home" });
    this.setState({ problem: undefined });
  };

  render() {
    if (!this.state.problem) return this.props.children;
    return (
      <main className={styles.window}>
        <Failed problem={this.state.problem} retry={this.recover} />
      </main>
    );
  }
}
