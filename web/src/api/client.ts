// The gRPC-Web clients, pointed at the server that served the page.

import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { MazeService } from "../gen/labyrinth/v1/maze_service_pb.ts";
import { SolverService } from "../gen/labyrinth/v1/solver_service_pb.ts";
import { remembered } from "../remembered.ts";
import { watchWhileOpen } from "./pulse.ts";

/** The bearer token, kept until the tab closes. Empty for none. */
export const token = remembered("sessionStorage", "labyrinth-token");

const presentToken: Interceptor = (next) => (request) => {
  if (token.peek()) request.header.set("authorization", `Bearer ${token.peek()}`);
  return next(request);
};

const transport = createGrpcWebTransport({
  // Relative, so that the page also works under a proxy's path prefix.
  baseUrl: new URL(".", location.href).href,
  interceptors: [presentToken, watchWhileOpen],
});

export const solver = createClient(SolverService, transport);
export const mazes = createClient(MazeService, transport);
