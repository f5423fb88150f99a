import { replaceEqualDeep } from "@tanstack/react-query";
import { ApiError, api } from "../../api/client";
import { fileOf } from "../../api/flows";
import type { Flow, FlowFile, Kind } from "../../api/types";
import { placed } from "../../canvas/layout";
import { randomId } from "../editing/ids";
import type { Conflict, SaveState } from "../store";
import { type Backup, backupPrefix, writeBackup } from "./backups";

const PAUSE_MS = 250;
const RETRY_MS = 2000;

export type Choices = Record<string, "mine" | "theirs">;

/** How an Autosave reaches the screen. */
export interface Screen {
  showState(state: SaveState): void;
  showReply(flow: Flow): void;
  /** `foreign` says that the file now holds someone else's changes. */
  showFile(file: FlowFile, foreign: boolean): void;
}

function failedState(error: ApiError): SaveState {
  if (error.body.conflicts)
    return { name: "conflict", conflicts: error.body.conflicts as unknown as Conflict[] };
  if (error.status === 401) return { name: "signed-out" };
  if (error.mayPass) return { name: "unreachable" };
  return { name: "refused", reason: error.message };
}

export function passesByItself({ name }: SaveState): boolean {
  return name === "unreachable" || name === "signed-out";
}

/** Takes the server's masks for typed secrets, and nothing else: a name that it trimmed may be half typed. */
function withMasks(file: FlowFile, stored: FlowFile): FlowFile {
  const nodes = file.nodes.map((node, index) => ({ ...node, config: stored.nodes[index]?.config }));
  return replaceEqualDeep(file, { ...file, nodes });
}

/**
 * Keeps the server's draft of one flow in step with the screen, one request at a time.
 *
 * `base` is always a file from which both the screen and the server's draft descend. That is all that the
 * server needs in order to merge, however long it was out of reach and whoever saved meanwhile.
 */
export class Autosave {
  file: FlowFile;
  screen: Screen | null = null;
  private sent: FlowFile;
  private base: FlowFile;
  private stored: FlowFile;
  /** The revision that the screen descends from, and the latest heard of. */
  private revision: number;
  private latest: number;
  /** What was sent last, if no answer came. The server may have stored it. */
  private unanswered: FlowFile | null = null;
  private choices: Choices = {};
  private round: Promise<void> | null = null;
  private timer = 0;
  private readonly path: string;
  private readonly backupKey: string;

  constructor(
    flow: Flow,
    private readonly kinds: Map<string, Kind>,
  ) {
    this.path = `flows/${flow.id}/`;
    this.backupKey = backupPrefix(flow.id) + randomId();
    this.base = this.stored = fileOf(flow);
    this.file = this.sent = placed({ file: this.base, cards: flow.cards, kinds });
    this.revision = this.latest = flow.revision;
  }

  get unsaved(): boolean {
    return this.file !== this.sent;
  }

  private get behind(): boolean {
    return this.latest > this.revision;
  }

  change(file: FlowFile): void {
    if (file === this.file) return;
    this.file = file;
    this.saveIn(PAUSE_MS);
  }

  hearOf(revision: number): void {
    this.latest = Math.max(this.latest, revision);
    if (this.behind && !this.unsaved) this.saveIn(0);
  }

  /** Problems also depend on other flows, connections and tables, which change without a new revision of this one. */
  async checkAgain(): Promise<void> {
    const flow = await api.get<Flow>(this.path);
    if (flow.revision === this.revision && !this.unsaved) this.screen?.showReply(flow);
  }

  restore({ key, base, file }: Backup): void {
    [this.base, this.file, this.revision, this.unanswered] = [base, file, 0, null];
    this.screen?.showFile(file, true);
    localStorage.removeItem(key);
    this.backUp();
  }

  choose(choices: Choices): void {
    this.choices = { ...this.choices, ...choices };
    this.saveIn(0);
  }

  /** Says whether closing the page now would lose nothing. */
  backUp(): boolean {
    const { base, file, stored } = this;
    return !this.unsaved || writeBackup(this.backupKey, { base, file, stored }, this.kinds);
  }

  async flush(): Promise<void> {
    do await this.save();
    while (this.unsaved);
  }

  private saveIn(ms: number): void {
    clearTimeout(this.timer);
    // A failure is on screen already, as the state.
    this.timer = setTimeout(() => this.save().catch(() => {}), ms);
  }

  private save(): Promise<void> {
    clearTimeout(this.timer);
    // A server that hangs gives no failure to act on.
    if (this.round) this.backUp();
    this.round ??= this.exchange().finally(() => {
      this.round = null;
    });
    return this.round;
  }

  private async exchange(): Promise<void> {
    let { file } = this;
    try {
      if (this.unanswered) await this.sendAgain(this.unanswered);
      file = this.file;
      if (this.unsaved || this.behind) await this.send(file);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const state = failedState(error);
      // The server may have stored what it did not answer, so even an undone change has to be sent.
      if (state.name === "unreachable" && this.unsaved) {
        this.sent = { ...this.sent };
        this.unanswered ??= file;
      }
      this.backUp();
      this.screen?.showState(state);
      if (passesByItself(state)) this.saveIn(RETRY_MS);
      throw error;
    }
    this.screen?.showState({ name: this.unsaved ? "saving" : "saved" });
    if (!this.unsaved) localStorage.removeItem(this.backupKey);
    if (this.unsaved || this.behind) this.saveIn(PAUSE_MS);
  }

  /** A merge knows a row that it has had before, but would take one that was changed since for a second row. */
  private async sendAgain(file: FlowFile): Promise<void> {
    try {
      await this.send(file);
    } catch (error) {
      // If it is refused, so is the file as it is now, which is the one to ask about.
      if (!(error instanceof ApiError) || passesByItself(failedState(error))) throw error;
    }
    this.unanswered = null;
  }

  private async send(sent: FlowFile): Promise<void> {
    const plain = this.behind ? null : await this.put(sent);
    const reply =
      plain ??
      (sent === this.sent
        ? await api.get<Flow>(this.path)
        : await api.post<Flow>(`${this.path}merge/`, { base: this.base, file: sent, keep: this.choices }));
    const untouched = this.file === sent;
    this.choices = {};
    this.stored = fileOf(reply);
    this.latest = Math.max(this.latest, reply.revision);
    // Others' changes cannot be put under edits made while the request was out. The next round merges those.
    if (plain || untouched) [this.base, this.revision] = [this.stored, reply.revision];
    else this.base = sent;
    this.sent = sent;
    if (untouched) {
      this.file = this.sent = plain
        ? withMasks(sent, this.stored)
        : replaceEqualDeep(sent, placed({ file: this.stored, cards: reply.cards, kinds: this.kinds }));
      if (this.file !== sent) this.screen?.showFile(this.file, !plain);
    }
    this.screen?.showReply(reply);
  }

  /** Null if someone has saved since. */
  private async put(file: FlowFile): Promise<Flow | null> {
    try {
      return await api.put<Flow>(this.path, { ...file, revision: this.revision });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      this.latest = Math.max(this.latest, this.revision + 1);
      return null;
    }
  }
}
