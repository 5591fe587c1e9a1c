// Orders is a small web service with a load of its own, for docs/on-call.md.
// Each -fault gives its checkout a long tail for another reason.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

var (
	fault    = flag.String("fault", "none", "none, lock, channel, backend, gc, procs or pool")
	duration = flag.Duration("for", 2*time.Second, "how long to send requests")
)

func main() {
	flag.Parse()
	if !slices.Contains([]string{"none", "lock", "channel", "backend", "gc", "procs", "pool"}, *fault) {
		log.Fatalf("-fault=%s is not %s", *fault, flag.Lookup("fault").Usage)
	}
	bank := httptest.NewServer(http.HandlerFunc(authorise))
	server := httptest.NewServer(http.HandlerFunc(newShop(bank).checkout))

	const customers = 4
	times := make([][]time.Duration, customers)
	var group sync.WaitGroup
	for i := range times {
		group.Go(func() { times[i] = shopAt(server) })
	}
	group.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(times...)))
	fmt.Printf("%d requests: p50 %v, p99 %v, max %v\n", len(all), all[len(all)/2], all[len(all)*99/100], all[len(all)-1])
}

func shopAt(server *httptest.Server) (times []time.Duration) {
	client := &http.Client{Transport: &http.Transport{}}
	for end := time.Now().Add(*duration); len(times) == 0 || time.Now().Before(end); time.Sleep(2 * time.Millisecond) {
		start := time.Now()
		response, err := client.Get(server.URL)
		if err != nil {
			log.Fatal(err)
		}
		discard(response)
		times = append(times, time.Since(start).Round(time.Microsecond))
	}
	return times
}

func discard(response *http.Response) {
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		log.Fatal(err)
	}
}

// usually returns how long something takes, which is far longer if it is the fault.
func usually(usual time.Duration, unless string) time.Duration {
	if *fault == unless {
		return 50 * time.Millisecond
	}
	return usual
}

func every(period time.Duration, job func()) {
	for range time.Tick(period) {
		job()
	}
}
