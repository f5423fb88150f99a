import { Button } from "@mantine/core";
import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { createCopy } from "../../api/flows";
import { toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import classes from "../Editor.module.css";
import { useEditor } from "../store";

function Banner({ children, action }: { children: ReactNode; action?: ReactNode }) {
  return (
    <div role="alert" className={classes.banner}>
      <CloudOff size={16} />
      <span>{children}</span>
      {action}
    </div>
  );
}

/** Says why changes are not being saved, and what to do about it. */
export function SaveBanner() {
  const state = useEditor(({ saveState }) => saveState);
  const copying = useAction({ mutationFn: () => createCopy(useEditor.getState().file), onError: toastError });
  const button = { size: "compact-sm", variant: "default" };
  switch (state.name) {
    case "unreachable":
      return (
        <Banner>
          Circus cannot be reached. Keep working: your changes are kept in this browser and saved when it is
          back.
        </Banner>
      );
    case "signed-out":
      return (
        <Banner
          action={
            <Button {...button} component="a" href="/sign-in/" target="_blank">
              Sign in
            </Button>
          }
        >
          You have been signed out. Sign in again in a new tab, and your changes here are saved.
        </Banner>
      );
    case "refused":
      return (
        <Banner
          action={
            <Button {...button} loading={copying.isPending} onClick={() => copying.mutate()}>
              Save as a new flow
            </Button>
          }
        >
          Your last change was not saved. {state.reason}
        </Banner>
      );
    default:
      return null;
  }
}
