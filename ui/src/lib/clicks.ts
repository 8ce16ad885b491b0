import type { MouseEvent } from "react";

/** For a button that takes another's place, and would get the second half of a double click on that one. */
export function unlessRepeated(action: () => void) {
  return (event: MouseEvent) => {
    if (event.detail < 2) action();
  };
}
