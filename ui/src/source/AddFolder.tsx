import { useMutation } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { pickFolder } from "../backend/transport";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { InlineForm, Input } from "../components/Field";
import { ProblemNotice } from "../components/Notice";
import { createStore } from "../lib/store";
import styles from "./AddFolder.module.css";
import { addSource } from "./operations";

const shown = createStore(false);
export const openAddFolder = () => shown.set(true);
const close = () => shown.set(false);

export function AddFolderDialog() {
  return (
    <Dialog
      open={shown.useValue()}
      onClose={close}
      title="Add a Terraform folder"
      description="Fitout watches the state in it and below it, and never changes it. You can also drop a folder on the window."
      actions={<Button onClick={close}>Cancel</Button>}
    >
      <AddFolderForm />
    </Dialog>
  );
}

export function AddFolderForm() {
  const [path, setPath] = useState("");
  const add = useMutation({ mutationFn: addSource, onSuccess: close });
  async function choose() {
    const picked = await pickFolder("Choose a Terraform folder");
    if (picked) add.mutate(picked);
  }
  return (
    <div className={styles.form}>
      <Button variant="primary" icon={FolderOpen} onClick={choose}>
        Choose folder…
      </Button>
      <p className={styles.or}>or</p>
      <InlineForm onSubmit={() => add.mutate(path.trim())}>
        <Input
          aria-label="Folder path"
          placeholder="A path, or s3://…, gs://…, az://…"
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        <Button type="submit" disabled={!path.trim()} busy={add.isPending}>
          Add
        </Button>
      </InlineForm>
      {add.error && <ProblemNotice problem={add.error} />}
    </div>
  );
}
