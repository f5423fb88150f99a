import { useEditor } from "../editor/store";
import type { WidgetProps } from "../panel/form/setting";
import { ConnectionOffer } from "./ConnectionOffer";
import { ConnectionPicker } from "./ConnectionPicker";
import type { Preset } from "./queries";

export default function ConnectionWidget(props: WidgetProps) {
  const { field, value, onChange, problems, settings, onSettings } = props;
  const workspace = useEditor((state) => state.workspace);
  const canEdit = useEditor((state) => state.canEdit);
  return (
    <>
      <ConnectionPicker
        kinds={field.choices.map((choice) => choice.value)}
        workspace={workspace}
        preset={"preset" in field ? (field.preset as Preset) : undefined}
        label={field.label}
        description={field.help || undefined}
        required={field.required}
        isReadOnly={!canEdit}
        hasError={problems.some(({ severity }) => severity === "error")}
        value={typeof value === "string" ? value : undefined}
        onChange={onChange}
      />
      {canEdit && workspace !== undefined && typeof settings.url === "string" && (
        <ConnectionOffer
          workspace={workspace}
          config={settings}
          onMoved={(id, config) => onSettings({ ...config, [field.name]: id })}
        />
      )}
    </>
  );
}
