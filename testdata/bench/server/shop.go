package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const productCount = 200

type product struct {
	ID    int      `json:"id"`
	Name  string   `json:"name"`
	Cents int      `json:"cents"`
	Tags  []string `json:"tags"`
}

type orderLine struct {
	Product  int `json:"product"`
	Quantity int `json:"quantity"`
}

type catalogue []product

var colours = []string{"amber", "blue", "coral", "green", "ivory", "ochre", "slate"}

func shop() http.Handler {
	c := make(catalogue, productCount)
	for id := range c {
		colour := colours[id%len(colours)]
		c[id] = product{id, fmt.Sprintf("%s lamp no. %d", colour, id), 500 + id*7919%9000, []string{"lighting", colour}}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /products/{id}", c.show)
	mux.HandleFunc("GET /search", c.search)
	mux.HandleFunc("POST /orders", c.order)
	return mux
}

func (c catalogue) show(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil || id < 0 || id >= len(c) {
		http.NotFound(w, r)
		return
	}
	reply(w, c[id])
}

func (c catalogue) search(w http.ResponseWriter, r *http.Request) {
	word := r.FormValue("q")
	found := slices.DeleteFunc(slices.Clone(c), func(p product) bool { return !strings.Contains(p.Name, word) })
	slices.SortFunc(found, func(a, b product) int { return cmp.Compare(a.Cents, b.Cents) })
	reply(w, found[:min(len(found), 10)])
}

func (c catalogue) order(w http.ResponseWriter, r *http.Request) {
	var lines []orderLine
	if err := json.NewDecoder(r.Body).Decode(&lines); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	total := 0
	for _, line := range lines {
		if line.Product < 0 || line.Product >= len(c) {
			http.NotFound(w, r)
			return
		}
		total += line.Quantity * c[line.Product].Cents
	}
	reply(w, map[string]int{"lines": len(lines), "cents": total})
}

func reply[Body any](w http.ResponseWriter, body Body) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}
