import { FolderDown } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { onDrag } from "../backend/transport";
import styles from "./DropOverlay.module.css";

/** Makes the whole window a target for files, while it is mounted. */
export function DropOverlay({ label, onDrop }: { label: string; onDrop: (paths: string[]) => void }) {
  const [over, setOver] = useState(false);
  const drop = useEffectEvent(onDrop);
  useEffect(() => onDrag(setOver, (paths) => drop(paths)), []);
  if (!over) return null;
  return (
    <div className={styles.overlay} role="status">
      <FolderDown />
      {label}
    </div>
  );
}
