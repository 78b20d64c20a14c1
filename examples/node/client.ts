// Solves the puzzle, follows its trace and handles an error: npm start -- [HOST:PORT]

import { credentials, type ServiceError, status } from "@grpc/grpc-js";
import { Algorithm } from "./gen/labyrinth/v1/query.js";
import {
  SolveRequest,
  type SolveResponse,
  SolverServiceClient,
  SolveTraceRequest,
  type SolveTraceResponse,
} from "./gen/labyrinth/v1/solver_service.js";

const matrix = [
  [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1],
  [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1],
  [1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1],
  [1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1],
  [1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 0, 1],
  [1, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1],
  [1, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1],
  [1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1],
  [1, 0, 1, 1, 0, 1, 0, 0, 0, 0, 0, 1],
  [1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 0, 1],
  [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1],
  [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1],
];

const address = process.argv[2] ?? "127.0.0.1:50051";
const solver = new SolverServiceClient(address, credentials.createInsecure(), {
  // A large maze's route can pass the 4 MiB that a client accepts by default.
  "grpc.max_receive_message_length": 256 << 20,
});

function solve(request: SolveRequest): Promise<SolveResponse> {
  return new Promise((resolve, reject) => {
    solver.solve(request, (error, response) => (error ? reject(error) : resolve(response)));
  });
}

const puzzle = { maze: { matrix }, query: { algorithm: Algorithm.ALGORITHM_BFS } };

const { solution } = await solve(SolveRequest.create(puzzle));
console.log(`route: ${solution?.route} (${solution?.steps} steps)`);

const trace: AsyncIterable<SolveTraceResponse> = solver.solveTrace(
  SolveTraceRequest.create(puzzle),
);
const visits: string[] = [];
for await (const { visit } of trace) {
  if (visit?.cell) visits.push(`(${visit.cell.row}, ${visit.cell.col})`);
}
console.log(`trace: ${visits.length} visits, from ${visits.at(0)} to ${visits.at(-1)}`);

const outside = SolveRequest.create({ maze: { matrix }, query: { start: { row: 20, col: 1 } } });
await solve(outside).catch((error: ServiceError) => {
  if (error.code !== status.INVALID_ARGUMENT) throw error;
  console.log(`refused: ${error.details}`);
});

solver.close();
