// Turns whatever was thrown into words for the viewer. The server's own sentence names request
// fields, so the page builds its own from the parts in `google.rpc.ErrorInfo`.

import { Code, ConnectError } from "@connectrpc/connect";
import { capitalised } from "../format.ts";
import { ErrorInfoSchema } from "../gen/google/rpc/error_info_pb.ts";
import { token } from "./client.ts";

export interface Problem {
  readonly title: string;
  readonly detail: string;
  /** What might help, with the input as it is. After "wait", the page tries again by itself. */
  readonly cure?: "retry" | "wait" | "token";
  readonly reason?: string;
  /** The request field at fault. */
  readonly field?: string;
  readonly remedies?: readonly Remedy[];
  readonly cell?: { readonly row: number; readonly col: number };
  /** In the maze's text, from 1. */
  readonly place?: { readonly line: number; readonly column: number };
}

/** A way out, and the request fields that it takes, each with its value if that is known. */
export interface Remedy {
  readonly advice: string;
  readonly set: readonly { readonly field: string; readonly value: string | null }[];
}

/** A failure that the page itself words. */
export class Refusal extends Error implements Problem {
  constructor(
    readonly title: string,
    readonly detail: string,
    readonly reason?: string,
  ) {
    super(`${title}: ${detail}`);
  }
}

export const SILENCE: Problem = {
  title: "The server is not answering",
  detail: "The page goes on as soon as it does.",
};

const LOST: Problem = {
  title: "Connection lost",
  detail: "The page goes on as soon as the server is back.",
  cure: "wait",
  reason: "LOST",
};

const STATUSES: Partial<Record<Code, Omit<Problem, "detail">>> = {
  [Code.InvalidArgument]: { title: "The server refused this" },
  [Code.OutOfRange]: { title: "Too large for this server" },
  [Code.NotFound]: { title: "Not found" },
  [Code.Aborted]: { title: "Not saved" },
  [Code.ResourceExhausted]: { title: "The server is busy", cure: "wait" },
  [Code.DeadlineExceeded]: { title: "The server ran out of time", cure: "retry" },
  [Code.Unavailable]: { title: "The server is unavailable", cure: "wait" },
};

export function explain(error: unknown): Problem {
  if (error instanceof Refusal) return error;
  const failure = ConnectError.from(error);
  const { code, rawMessage } = failure;
  // The server never sends UNKNOWN: it is how a failed fetch or a cut stream is reported.
  if (code === Code.Unknown || rawMessage.endsWith("incomplete envelope")) return LOST;
  if (code === Code.Unauthenticated || code === Code.PermissionDenied) return tokenProblem(code);
  const status = STATUSES[code] ?? { title: "Server error", cure: "retry" };
  const [info] = failure.findDetails(ErrorInfoSchema);
  if (!info) return { ...status, detail: rawMessage };
  const { cause, field, remedies, row, col, line, column } = info.metadata;
  return {
    ...status,
    detail: capitalised(cause).replace(/\.?$/, "."),
    reason: info.reason,
    field,
    remedies: JSON.parse(remedies),
    cell: row === undefined ? undefined : { row: Number(row), col: Number(col) },
    place: line === undefined ? undefined : { line: Number(line), column: Number(column) },
  };
}

function tokenProblem(code: Code): Problem {
  const [title, detail] =
    code === Code.PermissionDenied
      ? ["That token may only read", "Saving takes a write token."]
      : token.peek()
        ? ["The server refused that token", "Check it, or ask whoever runs the server."]
        : ["The server asks for a token", "Whoever runs the server can give you one."];
  return { title, detail, cure: "token" };
}
