import { Group } from "../panel/form/Nested";
import type { WidgetProps } from "../panel/form/setting";
import { PublishedAddress } from "./Address";
import { AdoptFields } from "./AdoptFields";
import { Listen } from "./Listen";

export default function Webhook(props: WidgetProps) {
  return (
    <Group {...props}>
      <PublishedAddress of="webhook" />
      <Listen />
      <AdoptFields {...props} />
    </Group>
  );
}
