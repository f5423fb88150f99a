import { isJsonObject, type JsonObject, parseJson, stringifyJson } from "./json";
import { csrfToken } from "./page";

/** A failed call. `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly body: JsonObject = {},
  ) {
    super(message);
  }

  /** The same call could well succeed a little later. */
  get mayPass(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

const MOST_KEPT_ALIVE_CHARACTERS = 20_000;

interface Options {
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

async function request<T>(method: string, path: string, body?: unknown, options?: Options): Promise<T> {
  // Links to further pages arrive whole; every other path is relative to the API's root.
  const url = new URL(path, `${location.origin}/api/v1/`);
  const form = body instanceof FormData ? body : undefined;
  const json = body === undefined || form ? undefined : stringifyJson(body);
  let response: Response;
  let text: string;
  try {
    response = await fetch(url.pathname + url.search, {
      ...options,
      method,
      headers: {
        ...options?.headers,
        Accept: "application/json",
        ...(json && { "Content-Type": "application/json" }),
        "X-CSRFToken": csrfToken(),
      },
      body: form ?? json,
      // Lets a save outlive its tab, which browsers allow only for a small body.
      keepalive: document.hidden && json !== undefined && json.length < MOST_KEPT_ALIVE_CHARACTERS,
    });
    text = await response.text();
  } catch (error) {
    if (options?.signal?.aborted) throw error;
    throw new ApiError(0, "Circus cannot be reached. Check that it is running and that you are online.");
  }
  const isJson = text !== "" && response.headers.get("Content-Type")?.includes("json");
  const reply = isJson ? parseJson(text) : null;
  if (response.ok) return reply as T;
  const details = isJsonObject(reply) ? reply : {};
  const message =
    typeof details.detail === "string"
      ? details.detail
      : `Circus could not do that (error ${response.status}). Try again in a moment.`;
  throw new ApiError(response.status, message, details);
}

export const api = {
  get: <T>(path: string, options?: Options) => request<T>("GET", path, undefined, options),
  post: <T>(path: string, body: unknown = {}, options?: Options) => request<T>("POST", path, body, options),
  put: <T>(path: string, body: unknown) => request<T>("PUT", path, body),
  patch: <T>(path: string, body: unknown) => request<T>("PATCH", path, body),
  delete: (path: string) => request<null>("DELETE", path),
};

/** The path with a query string of the parameters that have a value. */
export function withParameters(path: string, parameters: Record<string, unknown>): string {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export function socketUrl(path: string): string {
  return location.origin.replace(/^http/, "ws") + path;
}
