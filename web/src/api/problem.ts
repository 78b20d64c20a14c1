// Turns whatever was thrown into words for the viewer.

import { Code, ConnectError } from "@connectrpc/connect";

export interface Problem {
  readonly title: string;
  readonly detail: string;
  /** What might help: the same call again, or a token. Absent when the input must change. */
  readonly remedy?: "retry" | "token";
}

/** A failure that the page itself words. */
export class Refusal extends Error implements Problem {
  constructor(
    readonly title: string,
    readonly detail: string,
  ) {
    super(`${title}: ${detail}`);
  }
}

const STATUSES: Partial<Record<Code, Omit<Problem, "detail">>> = {
  [Code.InvalidArgument]: { title: "The server refused this" },
  [Code.OutOfRange]: { title: "Too large for this server" },
  [Code.NotFound]: { title: "Not found" },
  [Code.ResourceExhausted]: { title: "The server is busy", remedy: "retry" },
  [Code.DeadlineExceeded]: { title: "The server ran out of time", remedy: "retry" },
  [Code.Unavailable]: { title: "The server is unavailable", remedy: "retry" },
  [Code.Unauthenticated]: { title: "The server asks for a token", remedy: "token" },
  [Code.PermissionDenied]: { title: "Not allowed", remedy: "token" },
};

export function explain(error: unknown): Problem {
  if (error instanceof Refusal) return error;
  const { code, rawMessage } = ConnectError.from(error);
  // The server never sends UNKNOWN: it is how a failed fetch or a cut stream is reported.
  if (code === Code.Unknown || rawMessage.endsWith("incomplete envelope")) {
    const detail = `The server did not answer, or stopped partway (${rawMessage}).`;
    return { title: "Connection lost", detail, remedy: "retry" };
  }
  return { ...(STATUSES[code] ?? { title: "Server error", remedy: "retry" }), detail: rawMessage };
}
