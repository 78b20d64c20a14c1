"""Solves the puzzle, follows its trace and handles an error: client.py [HOST:PORT]."""

import sys

import grpc
import numpy as np
from numpy.typing import NDArray

from labyrinth.v1.maze_pb2 import Cell, Grid, Maze
from labyrinth.v1.query_pb2 import ALGORITHM_BFS, Query
from labyrinth.v1.solver_service_pb2 import SolveRequest, SolveTraceRequest
from labyrinth.v1.solver_service_pb2_grpc import SolverServiceStub

PUZZLE = np.array(
    [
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
    ]
)


def to_maze(walls: NDArray[np.integer]) -> Maze:
    """Packs a 2-D array, 0 where a cell is open, as a byte a cell."""
    height, width = walls.shape
    return Maze(grid=Grid(height=height, width=width, cells=(walls != 0).tobytes()))


def main(address: str = "127.0.0.1:50051") -> None:
    # A large maze's route can pass the 4 MiB that a client accepts by default.
    options = [("grpc.max_receive_message_length", 256 << 20)]
    with grpc.insecure_channel(address, options) as channel:
        solver = SolverServiceStub(channel)
        maze, query = to_maze(PUZZLE), Query(algorithm=ALGORITHM_BFS)

        solution = solver.Solve(SolveRequest(maze=maze, query=query)).solution
        print(f"route: {solution.route} ({solution.steps} steps)")

        # Batches are far faster than a message a visit.
        request = SolveTraceRequest(maze=maze, query=query, batch_size=4096)
        visits: list[tuple[int, int]] = []
        for message in solver.SolveTrace(request):
            if message.HasField("batch"):
                visits += zip(message.batch.rows, message.batch.cols, strict=True)
        print(f"trace: {len(visits)} visits, from {visits[0]} to {visits[-1]}")

        try:
            solver.Solve(SolveRequest(maze=maze, query=Query(start=Cell(row=20, col=1))))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.INVALID_ARGUMENT:
                raise
            print(f"refused: {error.details()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
