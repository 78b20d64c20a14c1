import { ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { SolverService } from "./gen/labyrinth/v1/solver_service_pb";

const baseUrl = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:50051";
const solver = createClient(SolverService, createGrpcWebTransport({ baseUrl }));
const print = (line: string): void => document.querySelector("pre")?.append(`${line}\n`);

try {
  const maze = { source: { case: "text", value: "S.#\n#.#\n#.G" } } as const;
  for await (const { event } of solver.solveTrace({ maze })) {
    if (event.case === "visit") print(`visit ${event.value.cell?.row}, ${event.value.cell?.col}`);
    if (event.case === "solution") print(`route ${event.value.route}`);
  }
} catch (error) {
  print(`failed: ${ConnectError.from(error).rawMessage}`);
}
