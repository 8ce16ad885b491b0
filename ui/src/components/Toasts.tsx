import { Toast } from "@base-ui/react/toast";
import { X } from "lucide-react";
import { cx } from "../lib/text";
import type { Problem } from "../wire";
import buttons from "./Button.module.css";
import { StatusIcon } from "./Status";
import styles from "./Toasts.module.css";

const manager = Toast.createToastManager();

/** Says what was done. Returns a function that takes the toast away. */
export function toast(title: string, undo?: () => void) {
  const close = () => manager.close(id);
  const onClick = () => {
    close();
    undo?.();
  };
  const id: string = manager.add({ title, actionProps: undo && { children: "Undo", onClick } });
  return close;
}

/** For a failure that has no view of its own. It stays until dismissed. */
export function toastProblem(problem: Problem) {
  manager.add({ title: problem.message, description: problem.hint, type: "problem", timeout: 0 });
}

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager} timeout={8000}>
      <Toast.Portal>
        <Toast.Viewport className={styles.viewport}>
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList() {
  return Toast.useToastManager().toasts.map((item) => (
    <Toast.Root key={item.id} toast={item} className={styles.toast} swipeDirection={[]}>
      <StatusIcon tone={item.type === "problem" ? "bad" : "good"} />
      <div className={styles.text}>
        <Toast.Title render={<p />} />
        <Toast.Description className="muted" />
      </div>
      <Toast.Action className={cx(buttons.button, buttons.plain)} />
      <Toast.Close
        className={cx(buttons.button, buttons.quiet, buttons.square)}
        aria-label="Dismiss"
        aria-hidden={false}
      >
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
