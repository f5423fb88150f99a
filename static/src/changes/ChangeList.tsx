import { ArrowRight, Minus, Pencil, Plus } from "lucide-react";
import { listed } from "../data/values";
import classes from "./Changes.module.css";
import type { Change, SettingChange } from "./queries";

const LOOKS = {
  added: { word: "Added", tone: "good", Icon: Plus },
  removed: { word: "Removed", tone: "bad", Icon: Minus },
  changed: { word: "Changed", tone: "warn", Icon: Pencil },
};

export function SettingChanges({ settings }: { settings: SettingChange[] }) {
  if (!settings.length) return null;
  return (
    <dl className={classes.settings}>
      {settings.map(({ label, before, after }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd>
            {before !== null && <del data-tone="bad">{before}</del>}
            {before !== null && after !== null && <ArrowRight size={13} role="img" aria-label="becomes" />}
            {after !== null && <ins data-tone="good">{after}</ins>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface Props {
  changes: Change[];
  selectedNodeId?: string | null;
  onSelect?: (nodeId: string) => void;
}

export function ChangeList({ changes, selectedNodeId, onSelect }: Props) {
  return (
    <ul className={classes.changes} aria-label="Changes">
      {changes.map(({ kind, title, nodeId, settings, by }, index) => {
        const { word, tone, Icon } = LOOKS[kind];
        const isSelected = nodeId !== null && nodeId === selectedNodeId;
        return (
          <li
            key={index}
            data-selected={isSelected || undefined}
            ref={isSelected ? (row) => row?.scrollIntoView({ block: "nearest" }) : undefined}
          >
            <div className={classes.heading}>
              <span className={classes.kind} data-tone={tone}>
                <Icon size={12} strokeWidth={2.5} />
                {word}
              </span>
              {nodeId && onSelect ? (
                <button type="button" title="Show it on the canvas" onClick={() => onSelect(nodeId)}>
                  {title}
                </button>
              ) : (
                <strong data-minor={!settings.length || undefined}>{title}</strong>
              )}
              {by.length > 0 && <small>by {listed(by)}</small>}
            </div>
            <SettingChanges settings={settings} />
          </li>
        );
      })}
    </ul>
  );
}
