import { Modal } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that may open from within another dialog or form, and keeps its keys and submits from them. */
export function InnerModal({ title, onClose, children }: Props) {
  return (
    <Modal
      opened
      onClose={onClose}
      title={title}
      size={560}
      zIndex={250}
      closeOnClickOutside={false}
      onFocusCapture={({ target }) => target.setAttribute("data-mantine-stop-propagation", "true")}
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.key === "Escape") onClose();
      }}
      onSubmit={(event) => event.stopPropagation()}
    >
      {children}
    </Modal>
  );
}
