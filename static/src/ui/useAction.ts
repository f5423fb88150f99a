// biome-ignore lint/style/noRestrictedImports: this is the one place that uses it
import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { stringifyJson } from "../api/json";
import { queryClient } from "../api/queries";
import { catchUp } from "./useSteadyRows";

/** The stored thing that a form replaces. */
interface Editing {
  /** What the form was filled from. Only its value at opening, and after each save, counts. */
  shown: unknown;
  /** Fetches the same, as it is now. */
  read: () => Promise<unknown>;
}

/** A save that was held back, because it would have undone someone else's change. */
export class StaleError extends Error {
  constructor(readonly saveAnyway: () => void) {
    super("This was changed after you opened it, so nothing was saved. Open it again to see the change.");
  }
}

type Options<Reply, Given> = UseMutationOptions<Reply, Error, Given> & {
  mutationFn: (given: Given) => Promise<Reply>;
  editing?: Editing;
};

/** Sends a change, like `useMutation`, but once however often it is asked meanwhile, and never over a newer one. */
export function useAction<Reply = unknown, Given = void>({ editing, ...options }: Options<Reply, Given>) {
  // React disables a button only at its next drawing, which a second click can precede.
  const underWay = useRef(new Set<Given>());
  const basis = useRef<string>(undefined);
  if (editing) basis.current ??= stringifyJson(editing.shown);

  const mutation = useMutation<Reply, Error, Given>({
    ...options,
    async mutationFn(given) {
      const stored = editing && stringifyJson(await editing.read());
      if (editing && stored !== basis.current) {
        void queryClient.invalidateQueries(); // So that the form, opened again, is filled from the newer one.
        throw new StaleError(() => {
          basis.current = stored;
          mutate(given);
        });
      }
      return options.mutationFn(given);
    },
    async onSuccess(...reply) {
      await options.onSuccess?.(...reply);
      basis.current = undefined;
    },
    onSettled(reply, error, given, ...rest) {
      underWay.current.delete(given);
      catchUp();
      return options.onSettled?.(reply, error, given, ...rest);
    },
  });

  function mutate(given: Given): void {
    if (underWay.current.has(given)) return;
    underWay.current.add(given);
    addEventListener("click", dropRestOfDoubleClick, { capture: true });
    mutation.mutate(given);
  }

  return { ...mutation, mutate };
}

/** The reply may come before the second click, which would then send again, or hit what has taken the button's place. */
function dropRestOfDoubleClick(event: MouseEvent): void {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.detail === 1) removeEventListener("click", dropRestOfDoubleClick, { capture: true });
}
