// Solves the puzzle, follows its trace and handles an error: go run . [HOST:PORT]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "open-labyrinth/gen/labyrinth/v1"
)

const puzzle = `
############
#..........#
#.######.###
#.#........#
#.#.######.#
#.#.#......#
#...##.###.#
#.#....#.###
#.##.#.....#
#.#..#####.#
#...##.....#
############`

func main() {
	address := "127.0.0.1:50051"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	// A large maze's route can pass the 4 MiB that a client accepts by default.
	largeReplies := grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(256 << 20))
	// Every grpc-go 1.x has Dial and WithInsecure. From 1.63 on, prefer NewClient.
	connection, err := grpc.Dial(address, grpc.WithInsecure(), largeReplies)
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	solver := pb.NewSolverServiceClient(connection)
	maze := &pb.Maze{Source: &pb.Maze_Text{Text: puzzle}}
	query := &pb.Query{Algorithm: pb.Algorithm_ALGORITHM_BFS}

	reply, err := solver.Solve(ctx, &pb.SolveRequest{Maze: maze, Query: query})
	if err != nil {
		return err
	}
	fmt.Printf("route: %s (%d steps)\n", reply.Solution.Route, reply.Solution.Steps)

	trace, err := solver.SolveTrace(ctx, &pb.SolveTraceRequest{Maze: maze, Query: query})
	if err != nil {
		return err
	}
	var visits []string
	for {
		message, err := trace.Recv()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if visit := message.GetVisit(); visit != nil {
			visits = append(visits, fmt.Sprintf("(%d, %d)", visit.Cell.Row, visit.Cell.Col))
		}
	}
	fmt.Printf("trace: %d visits, from %s to %s\n", len(visits), visits[0], visits[len(visits)-1])

	outside := &pb.Query{Start: &pb.Cell{Row: 20, Col: 1}}
	_, err = solver.Solve(ctx, &pb.SolveRequest{Maze: maze, Query: outside})
	if status.Code(err) != codes.InvalidArgument {
		return err
	}
	fmt.Println("refused:", status.Convert(err).Message())
	return nil
}
