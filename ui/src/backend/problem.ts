import type { Problem } from "../wire";

/** Tauri itself rejects with strings, and a bug throws an `Error`; views handle one shape. */
export function toProblem(error: unknown): Problem {
  if (typeof error === "object" && error !== null && "code" in error && "hint" in error) {
    return error as Problem;
  }
  return {
    code: "internal",
    message: "Fitout ran into an error of its own.",
    hint: "If it happens again, please report it with the details.",
    detail: String(error),
    line: null,
  };
}
