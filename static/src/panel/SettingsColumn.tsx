import { Tabs, Text } from "@mantine/core";
import { useState } from "react";
import type { JsonObject } from "../api/json";
import { useCatalog } from "../api/queries";
import type { FlowNode, Kind } from "../api/types";
import { edit, updateNode, useEditor } from "../editor/store";
import { configure } from "./configure";
import { Form } from "./form/Form";
import { Problems } from "./form/Problems";
import { Toolbar } from "./formula/Toolbar";
import { Help } from "./Help";
import classes from "./NodePanel.module.css";

export function SettingsColumn({ node, kind }: { node: FlowNode; kind: Kind }) {
  const { stepSettings } = useCatalog();
  const canEdit = useEditor((state) => state.canEdit);
  const problems = useEditor((state) => state.problems).filter(({ nodeId }) => nodeId === node.nodeId);
  const [tab, setTab] = useState<string | null>("settings");
  const setConfig = (config: JsonObject) => edit((file) => configure(file, node.nodeId, kind, config));

  const isOwn = (setting: string | null) => kind.fields.some(({ name }) => name === setting);
  const stepProblems = problems.filter(
    ({ setting }) => !isOwn(setting) && stepSettings.some(({ name }) => name === setting),
  );
  // A route that is not wired yet is mended on the canvas, and would only nag here.
  const general = problems.filter(
    (problem) =>
      !isOwn(problem.setting) && !stepProblems.includes(problem) && problem.code !== "UNWIRED_ROUTE",
  );
  const step = { retry: node.retry ?? null, timeoutSeconds: node.timeoutSeconds ?? null };
  const stepFields = stepSettings.map((field) =>
    field.name === "timeoutSeconds" ? { ...field, placeholder: String(kind.idleSeconds) } : field,
  );
  const takesTime = kind.callsOut || kind.fields.some(({ widget }) => widget === "python");
  const hasStepSettings = takesTime || step.retry !== null || step.timeoutSeconds !== null;
  const setStep = ({ retry, timeoutSeconds }: JsonObject) =>
    updateNode(node.nodeId, { retry, timeoutSeconds } as Partial<FlowNode>);

  function takeExample() {
    setConfig(kind.example.config);
    setTab("settings");
  }

  return (
    <Tabs
      component="section"
      aria-label="Settings"
      className={classes.settings}
      value={tab}
      onChange={setTab}
      keepMounted={false}
    >
      <Tabs.List className={classes.tabs}>
        <Tabs.Tab value="settings" data-autofocus>
          Settings
        </Tabs.Tab>
        {hasStepSettings && (
          <Tabs.Tab value="step">Retries and time{stepProblems.length > 0 && " (to fix)"}</Tabs.Tab>
        )}
        <Tabs.Tab value="help">Help</Tabs.Tab>
      </Tabs.List>
      {tab === "settings" && canEdit && <Toolbar />}
      <Tabs.Panel value="settings" className={classes.form}>
        <fieldset disabled={!canEdit} className={classes.fields}>
          {kind.fields.length === 0 && <Text size="sm">{kind.help} There is nothing to set.</Text>}
          <Form fields={kind.fields} value={node.config ?? {}} onChange={setConfig} problems={problems} />
          <Problems problems={general} isBoxed />
        </fieldset>
      </Tabs.Panel>
      <Tabs.Panel value="step" className={classes.form}>
        <fieldset disabled={!canEdit} className={classes.fields}>
          <Form fields={stepFields} value={step} onChange={setStep} problems={stepProblems} />
        </fieldset>
      </Tabs.Panel>
      <Tabs.Panel value="help" className={classes.form} tabIndex={0}>
        <Help kind={kind} onUseExample={canEdit ? takeExample : undefined} />
      </Tabs.Panel>
    </Tabs>
  );
}
