import "./styles/tokens.css";
import "./styles/base.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { prefetch, queryClient } from "./backend/queries";
import { onEvent, styleNonce } from "./backend/transport";
import { App } from "./shell/App";
import { Crash } from "./shell/Crash";
import { handleEvent } from "./shell/events";

const app = (
  <StrictMode>
    <CSPProvider nonce={styleNonce}>
      <QueryClientProvider client={queryClient}>
        <Crash>
          <App />
        </Crash>
      </QueryClientProvider>
    </CSPProvider>
  </StrictMode>
);

// The web view's own menu offers Reload, which would drop a draft. Text keeps its menu, to copy and paste.
document.addEventListener("contextmenu", (event) => {
  const isEditable = (event.target as Element).closest("input, textarea, [contenteditable=true]");
  if (!isEditable && !String(getSelection())) event.preventDefault();
});
// Windows' web view also reloads on these keys.
document.addEventListener("keydown", (event) => {
  if (event.key === "F5" || (event.ctrlKey && event.key.toLowerCase() === "r")) event.preventDefault();
});

// Drawing an empty frame first would only delay the full one. A slow disk still gets its loading state.
const firstAnswers = () =>
  Promise.race([
    Promise.all([prefetch("sources", {}), prefetch("contexts", {})]),
    new Promise((resolve) => setTimeout(resolve, 200)),
  ]);

// Listen before the first query, or a change between the two would be missed.
onEvent(handleEvent)
  .then(firstAnswers)
  .finally(() => createRoot(document.getElementById("root") as HTMLElement).render(app));
