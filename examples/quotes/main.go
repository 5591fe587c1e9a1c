// Quotes is a small web service with a load of its own, for docs/leaks.md.
// It leaks memory and goroutines, and also holds some of each for good reason.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

var duration = flag.Duration("for", time.Minute, "how long to send requests")

func main() {
	flag.Parse()
	s := &service{tariffs: loadTariffs(), pages: map[string][]byte{}, audit: make(chan string)}
	for range 200 {
		go s.writeAudit()
	}
	server := httptest.NewServer(http.HandlerFunc(s.quote))
	for n, end := 0, time.Now().Add(*duration); time.Now().Before(end); n++ {
		response, err := http.Get(fmt.Sprintf("%s/?parcel=%d&request=%d", server.URL, n%10, n))
		if err == nil {
			_, err = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
		if err != nil {
			log.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

type service struct {
	tariffs []int64
	audit   chan string

	mu    sync.Mutex
	pages map[string][]byte
}

func loadTariffs() []int64 { return make([]int64, 8<<20) }

func (s *service) writeAudit() {
	for line := range s.audit {
		fmt.Fprintln(io.Discard, line)
	}
}

func (s *service) quote(w http.ResponseWriter, r *http.Request) {
	s.audit <- r.URL.RawQuery
	if price, ok := s.price(r.FormValue("parcel")); ok {
		_, _ = w.Write(s.page(r.URL.RawQuery, price))
	} else {
		http.Error(w, "the carrier is slow", http.StatusGatewayTimeout)
	}
}

// page leaks memory: its key holds the request's number, so no page is used twice.
func (s *service) page(key string, price int64) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages[key] == nil {
		s.pages[key] = render(price)
	}
	return s.pages[key]
}

func render(price int64) []byte { return bytes.Repeat(fmt.Appendf(nil, "%15d\n", price), 1024) }

// price leaks a goroutine when it gives up, since nobody then receives the answer.
func (s *service) price(parcel string) (price int64, ok bool) {
	answer := make(chan int64)
	go s.askCarrier(parcel, answer)
	select {
	case price = <-answer:
		return price, true
	case <-time.After(5 * time.Millisecond):
		return 0, false
	}
}

func (s *service) askCarrier(parcel string, answer chan<- int64) {
	if parcel == "7" {
		time.Sleep(20 * time.Millisecond)
	}
	answer <- s.tariffs[len(parcel)]
}
