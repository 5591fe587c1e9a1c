package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/market/handlers"
)

const connections = 8

type outcome struct {
	Checksum     uint32
	Elapsed, P99 time.Duration
}

// load keeps one request in flight on each connection, and ends at the first failure.
func load(url string, requests int) (outcome, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: requestDeadline}
	defer client.CloseIdleConnections()
	latencies := make([]time.Duration, requests)
	var (
		next     atomic.Int64
		checksum atomic.Uint32
	)
	clients, ctx := errgroup.WithContext(context.Background())
	start := time.Now()
	for range connections {
		clients.Go(func() error {
			for n := int(next.Add(1)) - 1; n < requests; n = int(next.Add(1)) - 1 {
				sent := time.Now()
				body, err := fetch(ctx, client, url, n)
				if err != nil {
					return err
				}
				latencies[n] = time.Since(sent)
				checksum.Add(crc32.ChecksumIEEE(body))
			}
			return nil
		})
	}
	err := clients.Wait()
	elapsed := time.Since(start)
	slices.Sort(latencies)
	return outcome{checksum.Load(), elapsed, latencies[requests*99/100]}, err
}

// nth returns a request. Of 20, 11 show a product, 4 search, 4 check out and one asks for reviews.
func nth(n int) (method, path, body string) {
	id := n * 7919 % handlers.Products
	switch turn := n * 7 % 20; {
	case turn < 11:
		return http.MethodGet, fmt.Sprint("/products/", id), ""
	case turn < 15:
		return http.MethodGet, "/search?q=" + handlers.Colours[id%len(handlers.Colours)], ""
	case turn < 19:
		line := fmt.Sprintf(`{"product": %d, "quantity": %d}`, id, n%5+1)
		return http.MethodPost, "/checkout", "[" + strings.Repeat(line+",", n%7) + line + "]"
	}
	return http.MethodGet, fmt.Sprint("/reviews/", n/20), ""
}

func fetch(ctx context.Context, client *http.Client, url string, n int) ([]byte, error) {
	method, path, body := nth(n)
	request, err := http.NewRequestWithContext(ctx, method, url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, reply)
	}
	return reply, err
}
