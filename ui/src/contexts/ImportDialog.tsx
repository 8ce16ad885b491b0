import { useMutation } from "@tanstack/react-query";
import { FileInput } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { TextArea } from "../components/Field";
import { FormDialog } from "../components/FormDialog";
import { ProblemNotice } from "../components/Notice";
import { importFile, importText } from "../context/operations";

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const file = useMutation({ mutationFn: importFile, onSuccess: (chosen) => chosen && onClose() });
  return (
    <FormDialog
      title="Import a kubeconfig"
      description="Its contexts join yours, under a free name where one is taken. A kubeconfig can run commands, so import only one that you trust."
      verb="Import"
      ready={!!text.trim()}
      submit={() => importText(text)}
      onClose={onClose}
    >
      <TextArea
        aria-label="Kubeconfig text"
        placeholder="Paste a kubeconfig"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button icon={FileInput} busy={file.isPending} onClick={() => file.mutate()}>
        Choose a file…
      </Button>
      {file.error && <ProblemNotice problem={file.error} />}
    </FormDialog>
  );
}
