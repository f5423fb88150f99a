import { Button, FileButton, Input, Text } from "@mantine/core";
import { Upload, X } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { api } from "../api/client";
import { isJsonObject, type Json, type JsonObject } from "../api/json";
import { useObjection } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { useAction } from "../ui/useAction";
import classes from "./FileInput.module.css";
import { FileLink } from "./FileLink";

interface Props {
  flowId: string;
  label: string;
  required?: boolean;
  /** Keeps the file with the flow, for the editor's previews. */
  isSample?: boolean;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

/** Uploads a file that is chosen or dropped, and gives its reference. */
export function FileInput({ flowId, label, required, isSample = false, value, onChange }: Props) {
  const [isOver, setOver] = useState(false);
  const forgetChoice = useRef<() => void>(null);
  const upload = useAction({
    mutationFn: (file: File) => {
      const form = new FormData();
      form.set("sample", String(isSample));
      form.set("file", file);
      return api.post<JsonObject>(`flows/${flowId}/files/`, form);
    },
    onSuccess: (reference) => onChange(reference),
    onSettled: () => forgetChoice.current?.(),
  });
  useObjection(upload.isPending && `“${label}” is still being uploaded. Wait for it to finish.`);
  const chosen = isJsonObject(value) && value.$file ? value : null;

  function take(file: File | null | undefined) {
    if (file && !upload.isPending) upload.mutate(file);
  }

  function drag(event: DragEvent) {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  }

  return (
    <Input.Wrapper label={label} labelElement="div" withAsterisk={required} error={upload.error?.message}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for the button inside */}
      <div className={classes.box} data-over={isOver} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
        <FileButton onChange={take} resetRef={forgetChoice}>
          {(props) => (
            <Button
              {...props}
              variant="default"
              size="xs"
              flex="none"
              leftSection={<Upload size={14} />}
              loading={upload.isPending}
              aria-label={`${chosen ? "Replace" : "Choose a file"} for ${label}`}
            >
              {chosen ? "Replace" : "Choose a file"}
            </Button>
          )}
        </FileButton>
        <div className={classes.chosen}>
          {chosen && !upload.isPending ? (
            <FileLink file={chosen} />
          ) : (
            <Text size="sm" c="dimmed" truncate role="status">
              {upload.isPending ? `Uploading ${upload.variables.name}…` : "or drop it here"}
            </Text>
          )}
        </div>
        {chosen && (
          <IconButton label="Remove the file" icon={X} size={28} onClick={() => onChange(undefined)} />
        )}
      </div>
    </Input.Wrapper>
  );
}
