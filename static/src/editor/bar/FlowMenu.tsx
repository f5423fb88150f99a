import { Menu, useMantineColorScheme } from "@mantine/core";
import { Copy, Download, Ellipsis, Keyboard, Settings, SunMoon } from "lucide-react";
import { createCopy, download } from "../../api/flows";
import { useStanding } from "../../changes/standing";
import { useFlowActions } from "../../changes/useFlowActions";
import { IconButton } from "../../ui/IconButton";
import { toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { flush } from "../saving";
import { showDialog, useEditor } from "../store";

async function exportFlow(): Promise<void> {
  await flush();
  await download(useEditor.getState().flowId);
}

export function FlowMenu() {
  const canEdit = useEditor((state) => state.canEdit);
  const { links, actions, dialog } = useFlowActions(
    useStanding(useEditor((state) => state.flowId)).data,
    flush,
  );
  const { toggleColorScheme } = useMantineColorScheme();
  const copying = useAction({ mutationFn: () => createCopy(useEditor.getState().file), onError: toastError });
  const items = [
    { label: "Flow settings", Icon: Settings, act: () => showDialog("settings") },
    ...(canEdit ? [{ label: "Make a copy", Icon: Copy, act: () => copying.mutate() }] : []),
    { label: "Export, without secrets", Icon: Download, act: () => exportFlow().catch(toastError) },
    { label: "Keyboard shortcuts", Icon: Keyboard, act: () => showDialog("shortcuts") },
    { label: "Switch light and dark", Icon: SunMoon, act: toggleColorScheme },
  ];
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton label="More" icon={Ellipsis} mr="auto" />
        </Menu.Target>
        <Menu.Dropdown>
          {links}
          <Menu.Divider />
          {items.map(({ label, Icon, act }) => (
            <Menu.Item key={label} leftSection={<Icon size={15} />} onClick={act}>
              {label}
            </Menu.Item>
          ))}
          {actions}
        </Menu.Dropdown>
      </Menu>
      {dialog}
    </>
  );
}
