import { dropCursor, EditorView } from "@codemirror/view";
import type { Key } from "../../data/values";
import { insertField } from "./insertion";

import { endOf } from "./typing";

const FIELD = "application/x-circus-field";

export function startDragging(carried: DataTransfer, path: Key[]): void {
  carried.setData(FIELD, JSON.stringify(path));
  carried.effectAllowed = "copy";
}

function acceptsField(event: DragEvent): boolean {
  return event.dataTransfer?.types.includes(FIELD) ?? false;
}

export const dropping = [
  dropCursor(),
  EditorView.domEventHandlers({
    dragover: acceptsField,
    drop(event, view) {
      if (!acceptsField(event)) return false;
      const pointed = view.posAtCoords(event, false);
      const at = pointed === view.state.doc.length ? endOf(view.state) : pointed;
      insertField(view, JSON.parse(event.dataTransfer?.getData(FIELD) ?? ""), { from: at, to: at });
      return true;
    },
  }),
];
