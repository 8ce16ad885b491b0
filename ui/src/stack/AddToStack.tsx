import { Layers } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { useInventory } from "../shell/inventory";
import { CaptureDialog } from "./CaptureDialog";

/** Nothing where the context has no watched folder to keep a stack in. */
export function AddToStack({ context, ...only }: { context: string; namespace: string; name: string }) {
  const [open, setOpen] = useState(false);
  if (!useInventory().contextNamed(context)?.cluster) return null;
  return (
    <>
      <Button icon={Layers} onClick={() => setOpen(true)}>
        Add to stack…
      </Button>
      {open && <CaptureDialog context={context} only={only} onClose={() => setOpen(false)} />}
    </>
  );
}
