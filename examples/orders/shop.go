package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

type shop struct {
	store    store
	pool     pool
	audit    chan int64
	bank     *http.Client
	bankURL  string
	orders   atomic.Int64
	invoices atomic.Pointer[[][]*int64]
}

func newShop(bank *httptest.Server) *shop {
	s := &shop{store: store{stock: map[int64]int{}}, pool: newPool(2), audit: make(chan int64, 8), bank: bank.Client(), bankURL: bank.URL}
	const period = 250 * time.Millisecond
	go every(period, s.store.compact)
	go s.writeAudit()
	for range cap(s.pool) {
		go every(period, s.exportSales)
	}
	switch *fault {
	case "procs":
		runtime.GOMAXPROCS(1)
		go every(period, resizeImages)
	case "gc":
		debug.SetGCPercent(5)
		s.invoices.Store(new(lines(1000)))
	}
	return s
}

func (s *shop) checkout(w http.ResponseWriter, _ *http.Request) {
	order := s.orders.Add(1)
	s.store.reserve(order % 100)
	s.save()
	if err := s.charge(); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	s.audit <- order
	fmt.Fprintln(w, s.invoice(order))
}

func (s *shop) save() {
	defer s.pool.put(s.pool.get())
}

func (s *shop) exportSales() {
	connection := s.pool.get()
	time.Sleep(usually(0, "pool"))
	s.pool.put(connection)
}

func (s *shop) charge() error {
	response, err := s.bank.Get(s.bankURL)
	if err == nil {
		discard(response)
	}
	return err
}

var payments atomic.Int64

// authorise stands for the bank's own service.
func authorise(http.ResponseWriter, *http.Request) {
	if payments.Add(1)%50 == 0 {
		time.Sleep(usually(0, "backend"))
	}
}

func (s *shop) writeAudit() {
	for order := range s.audit {
		if order%200 == 0 {
			time.Sleep(usually(0, "channel"))
		}
	}
}

func (s *shop) invoice(order int64) int {
	if *fault == "gc" && order%50 == 0 {
		return len(lines(200))
	}
	return 1
}

// lines returns pages of pointers, which the collector must follow one by one.
func lines(pages int) [][]*int64 {
	all := make([][]*int64, pages)
	for i := range all {
		all[i] = make([]*int64, 4096)
		for j := range 64 {
			all[i][j] = new(int64)
		}
		for j := range all[i][64:] {
			all[i][64+j] = all[i*j%(i+1)][j%64]
		}
	}
	return all
}

func resizeImages() {
	var image [4096]byte
	for start := time.Now(); time.Since(start) < 100*time.Millisecond; {
		sum := sha256.Sum256(image[:])
		image[0] = sum[0]
	}
}
