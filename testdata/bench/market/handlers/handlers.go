// Package handlers is the market's own code: its routes and what they depend on.
package handlers

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
)

// A Market has what its handlers share.
type Market struct {
	catalogue catalogue
	stock     *cache
	database  *sql.DB
	pricing   *grpc.ClientConn
	tracer    trace.Tracer
}

// New returns a market that asks for quotes over a connection.
func New(pricing *grpc.ClientConn) *Market {
	if *keepsTrail {
		// A first touch of the trail would be in a handler's time, and not on its stopwatch.
		for _, s := range []*stopwatch{&productTimes, &searchTimes, &checkoutTimes, &reviewsTimes, &quoteTimes} {
			clear(s.traces[:])
			clear(s.ends[:])
		}
	}
	return &Market{catalogue: newCatalogue(), stock: newCache(), database: openDatabase(), pricing: pricing, tracer: otel.Tracer("market")}
}

// A Handler answers a request, or says why it cannot.
type Handler func(http.ResponseWriter, *http.Request) error

const (
	productRoute  = "GET /products/{id}"
	searchRoute   = "GET /search"
	checkoutRoute = "POST /checkout"
	reviewsRoute  = "GET /reviews/{id}"
)

// Routes returns the handlers by their patterns.
func (m *Market) Routes() map[string]Handler {
	return map[string]Handler{productRoute: m.showProduct, searchRoute: m.search, checkoutRoute: m.checkout, reviewsRoute: m.showReviews}
}

func reply[Body any](w http.ResponseWriter, body Body) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(body)
}

// showProduct is cheap, but for a miss of the cache.
func (m *Market) showProduct(w http.ResponseWriter, r *http.Request) error {
	defer productTimes.stop(r.Context(), now())
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil {
		return err
	}
	p, err := m.catalogue.find(id)
	if err != nil {
		return err
	}
	stock, err := m.stock.get(p.Shelf, func() (int, error) { return m.query(r.Context(), stockQuery, p.Shelf) })
	if err != nil {
		return err
	}
	return reply(w, struct {
		*product
		Stock int `json:"stock"`
	}{p, stock})
}

// search only computes.
func (m *Market) search(w http.ResponseWriter, r *http.Request) error {
	defer searchTimes.stop(r.Context(), now())
	_, span := m.tracer.Start(r.Context(), "rank")
	best := m.catalogue.best(r.FormValue("q"))
	span.End()
	return reply(w, best)
}

type orderLine struct {
	Product  int `json:"product"`
	Quantity int `json:"quantity"`
}

// checkout mostly waits, for the pricing service and the database at once.
func (m *Market) checkout(w http.ResponseWriter, r *http.Request) error {
	defer checkoutTimes.stop(r.Context(), now())
	var lines []orderLine
	if err := json.NewDecoder(r.Body).Decode(&lines); err != nil {
		return err
	}
	var receipt struct{ Cents, Order int }
	both, ctx := errgroup.WithContext(r.Context())
	both.Go(func() (err error) {
		receipt.Cents, err = m.askForQuote(ctx, lines)
		return err
	})
	both.Go(func() (err error) {
		receipt.Order, err = m.query(ctx, orderQuery, len(lines))
		return err
	})
	if err := both.Wait(); err != nil {
		return err
	}
	return reply(w, receipt)
}

const reviewsDeadline = 2 * time.Millisecond

// showReviews gives up on a query that never ends, and does without.
func (m *Market) showReviews(w http.ResponseWriter, r *http.Request) error {
	defer reviewsTimes.stop(r.Context(), now())
	ctx, cancel := context.WithTimeout(r.Context(), reviewsDeadline)
	defer cancel()
	reviews, err := m.query(ctx, reviewsQuery, 0)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return reply(w, struct {
		Product string
		Reviews int
	}{r.PathValue("id"), reviews})
}
