// Market is a service as people write them, and its load. It has HTTP and gRPC, OpenTelemetry
// with pprof labels for each request, and its handlers in another module of its workspace.
//
//	market serve ADDRESS prints its URL, serves until SIGTERM, and prints its times by route as JSON
//	market load URL N    sends N requests, and prints what it measured as JSON
//
// Flags before serve plant regressions; see handlers/costs.go. POST /reindex?for=5s plants a spike.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"

	"example.com/market/handlers"
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "serve":
		if err := serve(args[1]); err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(handlers.AllTimes())
	case len(args) == 3 && args[0] == "load":
		requests, err := strconv.Atoi(args[2])
		if err != nil || requests < 1 {
			return fmt.Errorf("%q is not a number of requests", args[2])
		}
		outcome, err := load(args[1], requests)
		if err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(outcome)
	}
	return errors.New("usage: market serve ADDRESS | load URL REQUESTS")
}
