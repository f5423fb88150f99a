import { Button, Modal } from "@mantine/core";
import type { ReactNode } from "react";
import { Form } from "../ui/Form";
import { useAction } from "./useAction";

interface Props {
  title: string;
  /** The words on the button that goes ahead. Without them there is none. */
  verb?: string;
  isHarmless?: boolean;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something that cannot be undone. It is open for as long as it is drawn. */
export function Confirm({ title, verb, isHarmless, onConfirm, onClose, children }: Props) {
  const action = useAction({ mutationFn: onConfirm, onSuccess: onClose });
  const buttons = (
    <>
      <Button variant="default" ml="auto" onClick={onClose} data-autofocus>
        {verb ? "Not now" : "Close"}
      </Button>
      {verb && (
        <Button type="submit" color={isHarmless ? undefined : "red"} loading={action.isPending}>
          {verb}
        </Button>
      )}
    </>
  );
  return (
    <Modal opened onClose={onClose} title={title} size={500} style={{ overflowWrap: "anywhere" }}>
      <Form action={action} buttons={buttons}>
        {children}
      </Form>
    </Modal>
  );
}
