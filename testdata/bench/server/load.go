package main

import (
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const connections = 4

type outcome struct {
	Checksum     uint32
	Elapsed, P99 time.Duration
}

// load keeps one request in flight on each connection.
func load(url string, requests int) outcome {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	latencies := make([]time.Duration, requests)
	var (
		checksum atomic.Uint32
		clients  sync.WaitGroup
	)
	start := time.Now()
	for first := range connections {
		clients.Go(func() {
			for n := first; n < requests; n += connections {
				sent := time.Now()
				body, err := fetch(client, url, n)
				if err != nil {
					log.Fatal(err)
				}
				latencies[n] = time.Since(sent)
				checksum.Add(crc32.ChecksumIEEE(body))
			}
		})
	}
	clients.Wait()
	elapsed := time.Since(start)
	slices.Sort(latencies)
	return outcome{checksum.Load(), elapsed, latencies[requests*99/100]}
}

func fetch(client *http.Client, url string, n int) (body []byte, err error) {
	var response *http.Response
	switch n % 3 {
	case 0:
		response, err = client.Get(fmt.Sprint(url, "/products/", n%productCount))
	case 1:
		response, err = client.Get(url + "/search?q=" + colours[n%len(colours)])
	default:
		line := fmt.Sprintf(`{"product": %d, "quantity": %d}`, n%productCount, n%5+1)
		response, err = client.Post(url+"/orders", "application/json", strings.NewReader("["+strings.Repeat(line+",", n%8)+line+"]"))
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Request.URL, response.Status)
	}
	return io.ReadAll(response.Body)
}
