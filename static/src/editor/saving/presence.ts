import { create } from "zustand";
import { socketUrl } from "../../api/client";
import { isRefused } from "../../api/refusal";

const RECONNECT_MS = 3000;
const LONGEST_RECONNECT_MS = 30_000;
// The server announces each page every 15 seconds.
const SILENCE_MS = 40_000;

type Announcement =
  | { type: "here"; page: string; name: string; revision: number; own: boolean }
  | { type: "gone"; page: string };

interface Visitor {
  page: string;
  name: string;
  heardAtMs: number;
}

/** The other pages that have this flow open. */
export const useVisitors = create<Visitor[]>(() => []);

function note(event: Announcement): void {
  const now = Date.now();
  const others = useVisitors
    .getState()
    .filter(({ page, heardAtMs }) => page !== event.page && now - heardAtMs < SILENCE_MS);
  if (event.type === "here" && !event.own)
    others.push({ page: event.page, name: event.name, heardAtMs: now });
  useVisitors.setState(others, true);
}

/** Gives a function that tells the other pages of a save. */
export function watchPresence(
  flowId: string,
  onRevision: (revision: number) => void,
  signal: AbortSignal,
): () => void {
  let socket: WebSocket;
  let pauseMs = RECONNECT_MS;
  function connect() {
    if (signal.aborted) return;
    socket = new WebSocket(socketUrl(`/ws/flows/${flowId}/`));
    socket.onmessage = ({ data }) => {
      const event: Announcement = JSON.parse(data);
      pauseMs = RECONNECT_MS;
      note(event);
      if (event.type === "here") onRevision(event.revision);
    };
    socket.onclose = async () => {
      if (signal.aborted) return;
      useVisitors.setState([], true);
      // Where a proxy blocks sockets, this is also how others' saves are heard of.
      const refused = await isRefused<{ revision: number }>(
        `flows/${flowId}/`,
        (flow) => signal.aborted || onRevision(flow.revision),
      );
      // They may sign in again in another tab, and come back.
      if (refused) addEventListener("focus", connect, { once: true, signal });
      else setTimeout(connect, pauseMs);
      pauseMs = Math.min(pauseMs * 2, LONGEST_RECONNECT_MS);
    };
  }
  useVisitors.setState([], true);
  connect();
  signal.addEventListener("abort", () => socket.close());
  return () => socket.readyState === WebSocket.OPEN && socket.send("saved");
}
