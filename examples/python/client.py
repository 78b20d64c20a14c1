"""Solves and traces the puzzle, handles an error, and plans a fleet: client.py [HOST:PORT]."""

import sys

import grpc
import numpy as np
from numpy.typing import NDArray

from labyrinth.v1.fleet_pb2 import Agent, SolveFleetRequest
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


def plan_fleet(solver: SolverServiceStub) -> None:
    """Two agents pass each other in a corridor with one pocket."""
    west, east = Cell(row=0, col=0), Cell(row=0, col=4)
    request = SolveFleetRequest(
        maze=Maze(text=".....\n##.##"),
        agents=[Agent(start=west, goal=east), Agent(start=east, goal=west)],
    )
    request.improve_for.FromMilliseconds(500)
    # Each plan is whole, and cheaper than the one before.
    *_, plan = solver.SolveFleet(request)
    print(f"fleet: {' and '.join(plan.routes)} ({plan.cost} ticks in all)")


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

        plan_fleet(solver)


if __name__ == "__main__":
    main(*sys.argv[1:])
